// Spells definitions exactly, and pastes in included files.
#include "lib/inline/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <steep/error.hpp>
#include <system_error>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/ir/type.hpp"
#include "core/support/text.hpp"

namespace steep::detail {
namespace {

namespace fs = std::filesystem;

/// A literal of the number's own type, or an int for a narrower one. Integers also work in `#if` and as array sizes.
template <class T>
std::string literal(T number) {
  if constexpr (std::floating_point<T>) {
    if (std::isfinite(number)) {
      // fmt leaves hexadecimal numbers to the C library, which follows the locale.
      std::array<char, 32> digits{};
      std::to_chars(digits.data(), &digits.back(), std::abs(number), std::chars_format::hex);
      return fmt::format("({}0x{}{})", std::signbit(number) ? "-" : "", digits.data(), sizeof(T) == 4 ? "f" : "");
    }
    return fmt::format("(({}){})", cl_type(type_of<T>),
                       std::isnan(number) ? "NAN"
                       : number < 0       ? "-INFINITY"
                                          : "INFINITY");
  } else {
    const std::string suffix =
        std::string(std::is_signed_v<T> || kIsNarrow<T> ? "" : "U") + (sizeof(T) == 8 ? "L" : "");
    if constexpr (std::is_signed_v<T>) {
      // The least number has no literal, because its magnitude does not fit.
      if (number < 0) return fmt::format("({}{} - 1)", number + 1, suffix);
    }
    return fmt::format("{}{}", +number, suffix);
  }
}

class Includer {
 public:
  std::string text;

  void add(std::string_view source, const fs::path& file) {
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    if (source.starts_with(kByteOrderMark)) source.remove_prefix(kByteOrderMark.size());
    require_room(source.size(), file);
    const auto restart_at = [&](int line) {
      text += fmt::format("#line {} \"{}\"\n", line, file.empty() ? "source" : as_file_in_source(file.string()));
    };
    restart_at(1);
    if (source.find('#') == std::string_view::npos) return void(text += source);

    open_.push_back(file);
    std::istringstream lines{std::string(source)};
    bool in_comment = false;
    int number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
      const std::string_view directive =
          in_comment || !trimmed(line).starts_with('#') ? "" : trimmed(trimmed(line).substr(1));
      in_comment = ends_in_comment(line, in_comment);
      const fs::path included = directive.starts_with("include") && !in_comment ? find(directive, file) : fs::path();
      if (directive.starts_with("pragma once")) {
        once_.insert(file);
        text += '\n';
      } else if (included.empty()) {
        text += line + '\n';
        // Embedded headers are pasted later. And a skipped branch hides the marks that make up for a pasted file.
        const bool loses_count =
            directive.starts_with("include") || directive.starts_with("el") || directive.starts_with("endif");
        if (loses_count && !in_comment && !directive.ends_with('\\')) restart_at(number + 1);
      } else {
        if (!once_.contains(included) && std::ranges::count(open_, included) == 0) add(contents(included), included);
        text += '\n';
        restart_at(number + 1);
      }
    }
    open_.pop_back();
    require_room(0, file);
  }

 private:
  /// The driver judges the conditions, so a header is pasted each time that it is named.
  void require_room(std::uintmax_t bytes, const fs::path& file) const {
    constexpr std::size_t kLongestSource = std::size_t{16} << 20;
    if (text.size() + bytes <= kLongestSource) return;
    throw BuildError(
        fmt::format("CL: with its includes the source passes {} bytes{}", kLongestSource,
                    file.empty() ? "" : fmt::format(", at {}; give headers #pragma once", printable(file.string()))));
  }

  static bool ends_in_comment(std::string_view line, bool in_comment) {
    for (std::size_t k = 0; k + 1 < line.size(); ++k) {
      const std::string_view pair = line.substr(k, 2);
      if (!in_comment && pair == "//") break;
      if (pair != (in_comment ? "*/" : "/*")) continue;
      in_comment = !in_comment;
      ++k;
    }
    return in_comment;
  }

  /// Beside the including file, or else in the working folder. What is not found is left to the driver.
  static fs::path find(std::string_view directive, const fs::path& from) {
    const std::size_t open = directive.find_first_of("<\""), close = directive.find_first_of(">\"", open + 1);
    if (open == std::string_view::npos || close == std::string_view::npos) return {};
    const fs::path name = directive.substr(open + 1, close - open - 1);
    for (const fs::path& path : {from.parent_path() / name, name}) {
      std::error_code error;
      if (fs::is_regular_file(path, error)) return fs::weakly_canonical(path, error);
    }
    return {};
  }

  std::string contents(const fs::path& path) const {
    std::error_code error;
    if (const std::uintmax_t bytes = fs::file_size(path, error); !error) require_room(bytes, path);
    const std::ifstream file(path, std::ios::binary);
    if (!file) throw FileError(fmt::format("CL: cannot read the included file {}", printable(path.string())));
    std::ostringstream whole;
    whole << file.rdbuf();
    return whole.str();
  }

  std::vector<fs::path> open_;
  std::set<fs::path> once_;
};

}  // namespace

void Definitions::add(const std::string& name, const std::string& value) {
  constexpr std::string_view kLetters = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  if (name.empty() || name.find_first_not_of(kLetters) != std::string::npos || kLetters.find(name[0]) < 10) {
    throw ArgumentError(fmt::format("CL: '{}' cannot be defined, because it is not an identifier", printable(name)));
  }
  const std::string& known = macros_.try_emplace(name, value).first->second;
  if (known != value) throw ArgumentError(fmt::format("CL: {} is defined twice, as {} and as {}", name, known, value));
}

void Definitions::add_number(const std::string& name, Number number) {
  add(name, with_type(number.type, [&]<class T>(T) { return literal(from_bits<T>(number.bits)); }));
}

void Definitions::add_type(const std::string& name, Type type) {
  add(name, memory_type(type));
  for (const int width : {2, 3, 4, 8, 16}) add(fmt::format("{}{}", name, width), memory_type(type, width));
}

std::string Definitions::complete(std::string_view source) const {
  static const std::string& extensions = *[] {
    auto* text = new std::string;
    for (const char* name :
         {"fp64", "int64_base_atomics", "int64_extended_atomics", "global_int32_base_atomics",
          "global_int32_extended_atomics", "local_int32_base_atomics", "local_int32_extended_atomics"}) {
      *text += fmt::format("#ifdef cl_khr_{0}\n#pragma OPENCL EXTENSION cl_khr_{0} : enable\n#endif\n", name);
    }
    return text;
  }();
  Includer includer;
  includer.text = extensions;
  for (const auto& [name, value] : macros_) includer.text += fmt::format("#define {} {}\n", name, value);
  includer.add(source, {});
  return std::move(includer.text) + '\n';
}

}  // namespace steep::detail
