// Parses the values of environment variables.
#include "core/support/environment.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <steep/error.hpp>

#include "core/support/text.hpp"

namespace steep::detail {
namespace {

std::size_t position_among(const char* variable, std::string_view word, std::span<const std::string_view> choices) {
  const auto found = std::ranges::find(choices, lower_case(trimmed(word)));
  if (found == choices.end()) {
    throw ArgumentError(fmt::format("{}: '{}' is not one of {}", variable, word, fmt::join(choices, ", ")));
  }
  return static_cast<std::size_t>(found - choices.begin());
}

}  // namespace

std::optional<std::string> environment_text(const char* variable) {
  const char* text = std::getenv(variable);
  if (text == nullptr || trimmed(text).empty()) return {};
  return text;
}

std::optional<std::size_t> environment_choice(const char* variable, std::initializer_list<std::string_view> choices) {
  const auto text = environment_text(variable);
  if (!text) return {};
  return position_among(variable, *text, choices);
}

std::vector<std::size_t> environment_choices(const char* variable, std::span<const std::string_view> choices) {
  const std::string text = environment_text(variable).value_or("");
  std::vector<std::size_t> positions;
  for (std::size_t begin = 0; begin < text.size();) {
    const std::size_t end = std::min(text.find(',', begin), text.size());
    const std::string_view word = trimmed({text.data() + begin, end - begin});
    if (!word.empty()) positions.push_back(position_among(variable, word, choices));
    begin = end + 1;
  }
  return positions;
}

std::optional<std::size_t> environment_bytes(const char* variable) {
  const auto text = environment_text(variable);
  if (!text) return {};
  std::string_view rest = trimmed(*text);
  const double number = take_number(rest).value_or(-1);
  const std::string unit = lower_case(trimmed(rest));
  int power = 0;
  for (const std::string prefix : {"", "k", "m", "g", "t"}) {
    const double bytes = std::ldexp(number, power);
    const bool matches = unit == prefix || unit == prefix + "b" || (power > 0 && unit == prefix + "ib");
    if (matches && (bytes == 0 || bytes >= 1) && bytes < 0x1p63) return static_cast<std::size_t>(bytes);
    power += 10;
  }
  throw ArgumentError(fmt::format("{}: '{}' is not a size such as 1000000, 64K, 512M or 2G", variable, *text));
}

}  // namespace steep::detail
