// The text that a program needs for the functions that users have defined.
#pragma once

#include <string>
#include <string_view>

#include "core/ir/user_function.hpp"

namespace steep::detail::jit {

/// Defines steep_SYMBOL_float4 or the like, which calls the function for each of `width` lanes.
std::string user_instance(const UserSource&, int width);
/// It must come after all of Steep's own text, since it renumbers the lines.
std::string user_definition(const UserSource&);

/// Goes before the compiler's log for a program. It names each of its users' functions that the log finds fault with,
/// and quotes the line.
std::string faults_in_user_functions(std::string_view log, std::string_view program);

}  // namespace steep::detail::jit
