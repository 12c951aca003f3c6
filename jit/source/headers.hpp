// Lets a kernel include Random123 on a machine that does not have its headers.
#pragma once

#include <string>
#include <string_view>

namespace steep::detail::jit {

/// Replaces each `#include` of a Random123 header by its text, and keeps the source's line numbers.
std::string with_embedded_headers(std::string_view source);

}  // namespace steep::detail::jit
