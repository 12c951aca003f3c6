// The OpenCL C for types, values and stores, from which jit/kernel/print.cpp makes statements.
#pragma once

#include <string>
#include <string_view>

#include "jit/kernel/statement.hpp"

namespace steep::detail::jit {

std::string_view qualifier_of(Space);
/// Of a value, or of what a pointer points to.
std::string element_text(const ValueType&);
std::string type_text(const ValueType&);

std::string operator_text(Operator);
std::string value_text(const Value&, bool gpu);
/// Without its semicolon.
std::string store_text(const statement::Store&, bool gpu);

}  // namespace steep::detail::jit
