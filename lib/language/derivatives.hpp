// What the rest of the library needs to know about a derivative that is under way.
#pragma once

#include <steep/detail/value.hpp>

namespace steep::detail {

/// Throws ArgumentError if an array depends on a parameter.
void require_no_tangents(const Value&);

}  // namespace steep::detail
