// Finds the instances of helper files that a program needs, and puts each between the definitions of its words.
#include "jit/source/prelude.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <steep/error.hpp>
#include <vector>

#include "core/support/text.hpp"
#include "jit/source/embedded.hpp"
#include "jit/source/user_functions.hpp"

namespace steep::detail::jit {
namespace {

constexpr std::string_view kPrefix = "steep_", kDigits = "0123456789";

struct Macro {
  std::string body;
  std::string_view parameters = {};
  std::string instance = {};   ///< the type of the instance that it calls, if any
  std::string_view file = {};  ///< of that instance; FN and its kin take it as their argument
};
using Macros = std::map<std::string, Macro, std::less<>>;

/// `(vector)(...)` of `pattern` once for each lane. In it, {0} is the lane's number and {1} selects that lane.
std::string over_lanes(std::string_view vector, int width, std::string_view pattern) {
  std::vector<std::string> lanes;
  lanes.reserve(static_cast<std::size_t>(width));
  for (int lane = 0; lane < width; ++lane)
    lanes.push_back(fmt::format(fmt::runtime(pattern), lane, width == 1 ? "" : fmt::format(".s{:x}", lane)));
  return fmt::format("({})({})", vector, fmt::join(lanes, ", "));
}

/// Built-ins are written out in full, because jit/device/builtins.cpp looks for their names.
Macros macros_of(const std::string& scalar, int width, Type index_type) {
  const auto row = std::ranges::find(kTypeTable, scalar, &TypeRow::stored_as);
  if (row == kTypeTable.end()) throw Error(fmt::format("internal error: no element type is stored as {}", scalar));
  const bool real = row->family == TypeFamily::Real, wide = row->computed_bytes == 8;
  const std::string index = cl_type(index_type), own = vector_name(scalar, width);
  const std::string_view suffix = scalar == "float" ? "##f" : "";
  Macros macros{{"T", {scalar}},
                {"BITS", {fmt::to_string(8 * row->stored_bytes)}},
                {"WIDTH", {fmt::to_string(width)}},
                {"REAL", {real ? "1" : "0"}},
                {"SIGNED", {scalar.starts_with('u') ? "0" : "1"}},
                {"K", {fmt::format("({})(x{})", own, suffix), "(x)"}},
                {"PICK", {fmt::format("({})({}{})", own, wide ? "f64" : "f32", suffix), "(f32, f64)"}},
                {"FRACTION_BITS", {wide ? "52" : "23"}},
                {"ROUNDER", {fmt::format("({})({})", own, wide ? "0x1.8p52" : "0x1.8p23f")}},
                {"LOAD", {fmt::format("vload{}", width)}},
                {"STORE", {fmt::format("vstore{}", width)}},
                {"IOTA", {over_lanes(cl_type(index_type, width), width, "{0}")}},
                {"MAP", {over_lanes(own, width, "f((a){1})"), "(f, a)"}},
                {"MAP2", {over_lanes(own, width, "f((a){1}, (b){1})"), "(f, a, b)"}}};
  const std::map<std::string, std::string> vectors{{"F", own},
                                                   {"HALF", vector_name(scalar, std::max(width / 2, 1))},
                                                   {"I", vector_name(wide ? "long" : "int", width)},
                                                   {"U", vector_name(wide ? "ulong" : "uint", width)},
                                                   {"L", vector_name("long", width)},
                                                   {"UL", vector_name("ulong", width)},
                                                   {"X", vector_name(index, width)},
                                                   {"UX", vector_name('u' + index, width)}};
  for (const auto& [word, type] : vectors) {
    macros[word] = {type};
    macros["AS_" + word] = {"as_" + type};
    macros["TO_" + word] = {"convert_" + type};
    macros["SATURATE_" + word] = {fmt::format("convert_{}_sat", type)};
    // Pasting keeps the name from being expanded first. PoCL defines `exp` and other built-ins as macros.
    macros[word == "F" ? "FN" : "FN_" + word] = {fmt::format("{}##name##_{}", kPrefix, type), "(name)", type};
  }
  macros["FN_ONE"] = {fmt::format("{}##name##_{}", kPrefix, scalar), "(name)", scalar};
  const std::string& mask = vectors.at("I");
  macros["ANY"] = {fmt::format("{}any_{}(test)", kPrefix, mask), "(test)", mask, "any"};
  macros["RARELY"] = {fmt::format("__builtin_expect({}any_{}(test), 0)", kPrefix, mask), "(test)", mask, "any"};
  return macros;
}

/// The length of a file up to the end of its last #include.
std::size_t length_of_includes(std::string_view file) {
  const std::size_t last = file.rfind("#include");
  return last == std::string_view::npos ? 0 : file.find('\n', last) + 1;
}

class Prelude {
 public:
  explicit Prelude(Type index_type) : index_type_(index_type) {}

  /// Adds the instance of a file for a type such as float4, after those that it names.
  void add(std::string_view name, std::string_view type) {
    const auto file = embedded_file(fmt::format("{}.cl", name));
    const UserSource* const function = file ? nullptr : find_user_source(std::string(name));
    if ((!file && function == nullptr) || !seen_.emplace(name, type).second) return;
    const std::size_t digits = std::min(type.find_first_of(kDigits), type.size());
    const int width = digits == type.size() ? 1 : std::stoi(std::string(type.substr(digits)));
    if (!file) {
      text_ += user_instance(*function, width);
      if (defined_.insert(function).second) users_text_ += user_definition(*function);
      return;
    }
    const Macros macros = macros_of(std::string(type.substr(0, digits)), width, index_type_);

    std::map<std::string_view, const Macro*> used;
    const std::vector<std::string_view> words = words_in(*file);
    for (std::size_t k = 0; k < words.size(); ++k) {
      const auto found = macros.find(words[k]);
      if (found == macros.end()) continue;
      const Macro& macro = found->second;
      used.emplace(words[k], &macro);
      if (!macro.instance.empty()) add(macro.file.empty() ? words.at(k + 1) : macro.file, macro.instance);
    }

    const std::size_t includes = length_of_includes(*file);
    text_ += fmt::format("// {}.cl for {}\n{}", name, type, file->substr(0, includes));
    for (const auto& [word, macro] : used)
      text_ += fmt::format("#define {}{} {}\n", word, macro->parameters, macro->body);
    text_ += file->substr(includes);
    for (const auto& [word, macro] : used) text_ += fmt::format("#undef {}\n", word);
    text_ += '\n';
  }

  const std::string& text() const { return text_; }
  const std::string& users_text() const { return users_text_; }

 private:
  Type index_type_;
  std::set<std::pair<std::string, std::string>> seen_;
  std::set<const UserSource*> defined_;
  std::string text_, users_text_;
};

std::vector<std::pair<std::string_view, std::string>> program_wide_macros(const Dialect& dialect) {
  const auto flag = [](bool is_set) { return is_set ? "1" : "0"; };
  return {{"GPU", flag(dialect.gpu)},
          {"NVIDIA", flag(dialect.nvidia_capability != 0)},
          {"AMPERE", flag(dialect.nvidia_capability >= 80)},
          {"WIDE", flag(dialect.index_type == Type::I64)},
          {"INDEX", cl_type(dialect.index_type)},
          {"FUNCTION", "static inline"},
          {"RARE", "static __attribute__((noinline))"},
          {"GROUP_SPACE", dialect.gpu ? "__local" : "__private"}};
}

}  // namespace

std::string with_prelude(std::string_view kernels, const Dialect& dialect) {
  Prelude prelude(dialect.index_type);
  for (std::string_view word : words_in(kernels)) {
    if (!word.starts_with(kPrefix)) continue;
    word.remove_prefix(kPrefix.size());
    const std::size_t gap = word.rfind('_');
    if (gap != std::string_view::npos) prelude.add(word.substr(0, gap), word.substr(gap + 1));
  }
  std::string definitions, body = prelude.text() + std::string(kernels);
  for (const auto& [word, meaning] : program_wide_macros(dialect)) {
    definitions += fmt::format("#define {} {}\n", word, meaning);
    // A user may have other uses for these words.
    if (!prelude.users_text().empty()) body += fmt::format("#undef {}\n", word);
  }
  body += prelude.users_text();
  const bool doubles = body.find("double") != std::string::npos;
  return fmt::format("#pragma OPENCL FP_CONTRACT OFF\n{}{}\n{}",
                     doubles ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "", definitions, body);
}

}  // namespace steep::detail::jit
