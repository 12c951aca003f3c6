// A user's text is the body of a function of scalars, with the types of its C++ signature.
#include "jit/source/user_functions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "core/ir/type.hpp"
#include "core/support/text.hpp"

namespace steep::detail::jit {
namespace {

char operand_name(std::size_t position) { return static_cast<char>('a' + position); }

/// As in "float a, int b".
template <class Spell>
std::string parameter_list(const UserSource& function, Spell spell) {
  std::vector<std::string> parameters(function.operands.size());
  for (std::size_t k = 0; k < parameters.size(); ++k)
    parameters[k] = fmt::format("{} {}", spell(function.operands[k]), operand_name(k));
  return fmt::format("{}", fmt::join(parameters, ", "));
}

std::string heading_of(const UserSource& function) {
  const auto spell = [](Type type) { return type == Type::Bool ? "bool" : memory_type(type); };
  return fmt::format("static inline {} {}({})", spell(function.result), function.symbol,
                     parameter_list(function, spell));
}

std::string file_of(const UserSource& function) {
  return as_file_in_source(function.name.substr(1, function.name.size() - 2));
}

}  // namespace

std::string user_instance(const UserSource& function, int width) {
  std::vector<std::string> lanes;
  for (int lane = 0; lane < width; ++lane) {
    std::vector<std::string> arguments;
    while (arguments.size() < function.operands.size())
      arguments.push_back(operand_name(arguments.size()) + (width == 1 ? "" : fmt::format(".s{:x}", lane)));
    // In a kernel, a mask is 0 or -1.
    lanes.push_back(fmt::format("{}({}){}({})", function.result == Type::Bool ? "-" : "", cl_type(function.result),
                                function.symbol, fmt::join(arguments, ", ")));
  }
  return fmt::format("{0};\nFUNCTION {1} steep_{2}_{1}({3}) {{\n  return ({1})({4});\n}}\n\n", heading_of(function),
                     cl_type(function.result, width), function.symbol,
                     parameter_list(function, [&](Type type) { return cl_type(type, width); }), fmt::join(lanes, ", "));
}

std::string user_definition(const UserSource& function) {
  // Compilers only warn of this, and the result would then be arbitrary.
  const bool returns = std::ranges::count(words_in(function.text), "return") != 0;
  return fmt::format("{} {{\n#line 1 \"{}\"\n{}{}\n\n}}\n", heading_of(function), file_of(function),
                     returns ? "" : "#error the text has no return statement\n", function.text);
}

std::string faults_in_user_functions(std::string_view log, std::string_view program) {
  std::string faults;
  std::set<const UserSource*> seen;
  for (const std::string_view word : words_in(program)) {
    const UserSource* const function = find_user_source(std::string(word));
    if (function == nullptr || !seen.insert(function).second) continue;
    const std::string mark = file_of(*function) + ':';
    for (std::size_t at = 0; (at = log.find(mark, at)) != std::string_view::npos;) {
      at += mark.size();
      std::string_view rest = log.substr(at);
      const std::optional<double> wanted = take_number(rest);
      if (!wanted) continue;
      // A missing semicolon or brace is found after the text's last line.
      std::istringstream lines(function->text);
      std::string line;
      int number = 0;
      for (std::string next; number < *wanted && std::getline(lines, next); ++number) line = next;
      faults += fmt::format("define_function: see line {} of {}, which was defined at {}:\n  {}\n", std::max(number, 1),
                            function->name, function->origin, printable(trimmed(line)));
      break;
    }
  }
  return faults;
}

}  // namespace steep::detail::jit
