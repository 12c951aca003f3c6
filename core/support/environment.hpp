// Reads STEEP_* variables. Letter case does not matter, and a wrong value gets an error that lists the right ones.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace steep::detail {

/// Nothing if the variable is unset or empty.
std::optional<std::string> environment_text(const char* variable);
/// The position of the variable's value among `choices`.
std::optional<std::size_t> environment_choice(const char* variable, std::initializer_list<std::string_view> choices);
/// The same, for each word of a list with commas.
std::vector<std::size_t> environment_choices(const char* variable, std::span<const std::string_view> choices);
/// A number of bytes, such as 1000000, 512M or 1.5G.
std::optional<std::size_t> environment_bytes(const char* variable);

}  // namespace steep::detail
