// Helpers for text that comes from outside. None depends on the locale.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <steep/detail/value.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace steep::detail {

std::string lower_case(std::string_view);
std::string_view trimmed(std::string_view);

/// Valid UTF-8 on one line, which a terminal only shows. Any other byte becomes \xNN.
std::string printable(std::string_view);

/// A name as it may stand between the quotation marks of a #line.
std::string as_file_in_source(std::string_view);
/// As in "main.cpp:12".
std::string to_string(const Site&);

/// Whether a character may be part of an identifier.
bool is_word_part(char);
/// The identifiers and numbers of a text, in order.
std::vector<std::string_view> words_in(std::string_view);

/// A size or position as its caller wrote it. Nothing is so large, so one with its top bit set was a negative number.
constexpr std::int64_t as_written(std::size_t number) { return static_cast<std::int64_t>(number); }

/// Takes a decimal number off the start of the text, if there is one.
std::optional<double> take_number(std::string_view& text);

/// Keeps the first of each, in their order.
void drop_repeats(std::vector<std::string>&);

}  // namespace steep::detail
