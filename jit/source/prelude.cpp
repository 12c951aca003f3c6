// Expands the dialect of the embedded .cl files into plain OpenCL C.
#include "jit/source/prelude.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "core/support/text.hpp"
#include "jit/source/embedded.hpp"

namespace steep::detail::jit {
namespace {

constexpr std::string_view kPrefix = "steep_";

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word_part(char c) { return c == '_' || is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// Removes and gives the first word, or the first character if that starts none.
std::string_view take_token(std::string_view& text) {
  const auto length = static_cast<std::size_t>(std::ranges::find_if_not(text, is_word_part) - text.begin());
  const std::string_view token = text.substr(0, std::max<std::size_t>(length, 1));
  text.remove_prefix(token.size());
  return token;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

/// Removes a parenthesised group, and gives what is inside it.
std::string_view take_group(std::string_view& text) {
  std::size_t end = 1;
  for (int depth = 1; depth > 0; ++end)
    depth += static_cast<int>(text.at(end) == '(') - static_cast<int>(text[end] == ')');
  const std::string_view inside = text.substr(1, end - 2);
  text.remove_prefix(end);
  return inside;
}

class Instance {
 public:
  Instance(std::string_view scalar, int width, const Dialect& dialect) : scalar_(scalar), width_(width) {
    const Type index_type = dialect.index_type;
    const bool real = scalar == "float" || scalar == "double", wide = scalar == "double" || scalar.ends_with("long");
    const std::string index = cl_type(index_type), bits = wide ? "64" : "32";
    words_ = {{"T", scalar_},
              {"HALF", vector_name(scalar, width / 2)},
              {"INDEX", index},
              {"BITS", scalar == "uchar" ? "8" : bits},
              {"WIDTH", fmt::to_string(width)},
              {"REAL", real ? "1" : "0"},
              {"SIGNED", scalar[0] == 'u' ? "0" : "1"},
              {"GPU", dialect.gpu ? "1" : "0"},
              {"NVIDIA", dialect.nvidia_capability != 0 ? "1" : "0"},
              {"AMPERE", dialect.nvidia_capability >= 80 ? "1" : "0"},
              {"WIDE", index_type == Type::I64 ? "1" : "0"},
              {"LOAD", fmt::format("vload{}", width)},
              {"STORE", fmt::format("vstore{}", width)},
              {"IOTA", lane_numbers(index_type, width)},
              {"FUNCTION", "static inline"}};
    const std::map<std::string, std::string> vectors{
        {"F", scalar_}, {"I", wide ? "long" : "int"}, {"U", wide ? "ulong" : "uint"}, {"L", "long"}, {"UL", "ulong"},
        {"X", index},   {"UX", "u" + index}};
    for (const auto& [word, element] : vectors) {
      const std::string type = words_[word] = vector_name(element, width);
      words_["AS_" + word] = "as_" + type;
      words_["TO_" + word] = "convert_" + type;
      words_["SATURATE_" + word] = "convert_" + type + "_sat";
    }
  }

  /// Drops comments, which describe the dialect's form of the code, and the branches that do not apply.
  std::string expand_file(std::string_view text) const {
    enum class Branch { Taken, Skipped, LeftToDriver };
    std::vector<Branch> branches;
    std::string out;
    while (!text.empty()) {
      std::string_view raw = take_line(text);
      raw = raw.substr(0, raw.find("//"));
      if (trimmed(raw).empty()) continue;
      const std::string line = expand(raw.substr(0, raw.find_last_not_of(' ') + 1));
      bool directive = false;
      if (line.starts_with("#if")) {
        directive = is_digit(line.at(4));
        const std::size_t equals = line.find(" == ");
        const bool holds =
            equals == std::string::npos ? line[4] != '0' : line.substr(4, equals - 4) == line.substr(equals + 4);
        branches.push_back(!directive ? Branch::LeftToDriver : holds ? Branch::Taken : Branch::Skipped);
      } else if (line == "#else" || line == "#endif") {
        directive = branches.back() != Branch::LeftToDriver;
        if (directive) branches.back() = branches.back() == Branch::Taken ? Branch::Skipped : Branch::Taken;
        if (line == "#endif") branches.pop_back();
      }
      if (!directive && std::ranges::count(branches, Branch::Skipped) == 0) out += line + '\n';
    }
    return out + '\n';
  }

 private:
  std::string expand(std::string_view text) const {
    std::string out;
    while (!text.empty()) {
      const std::string_view token = take_token(text);
      if (token == "FN" || token == "FN2" || token == "FN8") {
        const std::string inside = expand(take_group(text));
        const std::size_t comma = inside.find(", ");
        const std::string scalar = comma == std::string::npos ? scalar_ : inside.substr(comma + 2);
        out += fmt::format("{}{}_{}", kPrefix, inside.substr(0, comma),
                           vector_name(scalar, token == "FN" ? width_ : token[2] - '0'));
      } else if (token == "K") {
        out += fmt::format("({})({}{})", words_.at("F"), take_group(text), scalar_ == "float" ? "f" : "");
      } else if (token == "PTX") {
        out += by_instruction(take_group(text));
      } else if (token == "EACH") {
        out += for_each_lane(words_.at("F"), width_, expand(take_group(text)));
      } else {
        const auto word = words_.find(token);
        out += word == words_.end() ? token : word->second;
      }
    }
    return out;
  }

  /// Takes "instruction, result, operand ...".
  std::string by_instruction(std::string_view list) const {
    std::vector<std::string_view> words;
    for (std::size_t from = 0, to = 0; to != std::string_view::npos; from = to + 2) {
      to = list.find(", ", from);
      words.push_back(list.substr(from, to - from));
    }
    std::string statements;
    for (int lane = 0; lane < width_; ++lane) {
      const std::string part = width_ == 1 ? "" : fmt::format(".s{:x}", lane);
      std::string slots = "%0", inputs;
      for (std::size_t k = 2; k < words.size(); ++k) {
        slots += fmt::format(", %{}", k - 1);
        inputs += fmt::format(R"({}"f"({}{}))", k > 2 ? ", " : "", words[k], part);
      }
      statements += fmt::format(R"({}{{ float r; asm("{} {};" : "=f"(r) : {}); {}{} = r; }})", lane > 0 ? "\n  " : "",
                                words[0], slots, inputs, words[1], part);
    }
    return statements;
  }

  std::string scalar_;
  int width_;
  std::map<std::string, std::string, std::less<>> words_;
};

/// Appends every file that `text` names, each after the files that it names in turn.
void add_functions(std::string_view text, const Dialect& dialect, std::set<std::string, std::less<>>& seen,
                   std::string& out) {
  while (!text.empty()) {
    const std::string_view name = take_token(text);
    if (!name.starts_with(kPrefix) || !seen.emplace(name).second) continue;
    const std::size_t type_start = name.rfind('_') + 1, width_start = name.find_last_not_of("0123456789") + 1;
    const auto file = embedded_file(fmt::format("{}.cl", name.substr(kPrefix.size(), type_start - 1 - kPrefix.size())));
    if (!file) continue;  // a helper that its file defines
    const int width = width_start == name.size() ? 1 : std::stoi(std::string(name.substr(width_start)));
    const std::string code =
        Instance(name.substr(type_start, width_start - type_start), width, dialect).expand_file(*file);
    add_functions(code, dialect, seen, out);
    out += code;
  }
}

/// The embedded header that a line includes. Random123's headers name each other without the folder.
std::optional<std::string_view> included_header(std::string_view line, bool in_header) {
  line = trimmed(line);
  if (!line.starts_with('#') || !trimmed(line.substr(1)).starts_with("include")) return {};
  const std::size_t open = line.find_first_of("<\""), close = line.find_first_of(">\"", open + 1);
  if (open == std::string_view::npos || close == std::string_view::npos) return {};
  const std::string_view path = line.substr(open + 1, close - open - 1);
  if (!path.ends_with(".h") || !(in_header || path.starts_with("Random123/"))) return {};
  return embedded_file(path.substr(path.rfind('/') + 1));
}

void add_with_headers(std::string_view text, bool in_header, std::string& out) {
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (const auto header = included_header(line, in_header)) {
      // Random123's default, a bare `inline`, leaves a function undefined when it is not inlined.
      out += "#ifndef R123_STATIC_INLINE\n#define R123_STATIC_INLINE static inline\n#endif\n";
      add_with_headers(*header, true, out);
      if (!in_header) out += fmt::format("#line {}\n", number + 1);
    } else {
      out.append(line) += '\n';
    }
  }
}

}  // namespace

std::string with_prelude(std::string_view kernels, const Dialect& dialect) {
  std::set<std::string, std::less<>> seen;
  std::string body;
  add_functions(kernels, dialect, seen, body);
  body += kernels;
  const bool doubles = body.find("double") != std::string::npos;
  return fmt::format("#pragma OPENCL FP_CONTRACT OFF\n{}\n{}",
                     doubles ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "", body);
}

std::string with_embedded_headers(std::string_view source) {
  std::string out;
  add_with_headers(source, false, out);
  return out;
}

std::string lane_numbers(Type type, int width) {
  std::string text = fmt::format("({})(0", cl_type(type, width));
  for (int lane = 1; lane < width; ++lane) text += fmt::format(", {}", lane);
  return text + ')';
}

std::string for_each_lane(std::string_view type, int width, std::string_view expression, int at_once) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text = fmt::format("({})(", type);
  for (int lane = 0; lane < width; lane += at_once) {
    const std::string_view lanes = kDigits.substr(static_cast<std::size_t>(lane), static_cast<std::size_t>(at_once));
    if (lane > 0) text += ", ";
    for (std::string_view rest = expression; !rest.empty();) {
      const std::string_view token = take_token(rest);
      text += token == "LANE" ? fmt::format("s{}", lanes) : std::string(token);
    }
  }
  return text + ')';
}

}  // namespace steep::detail::jit
