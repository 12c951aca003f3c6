// Helpers for text that comes from outside. None depends on the locale.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace steep::detail {

std::string lower_case(std::string_view);
std::string_view trimmed(std::string_view);

/// Valid UTF-8 on one line, which a terminal only shows. Any other byte becomes \xNN.
std::string printable(std::string_view);

/// A size or position as its caller wrote it. Nothing is so large, so one with its top bit set was a negative number.
constexpr std::int64_t as_written(std::size_t number) { return static_cast<std::int64_t>(number); }

/// Takes a decimal number off the start of the text, if there is one.
std::optional<double> take_number(std::string_view& text);

/// Keeps the first of each, in their order.
void drop_repeats(std::vector<std::string>&);

}  // namespace steep::detail
