// The interpreter's Fourier transform.
#pragma once

#include <span>

#include "core/ir/primitives.hpp"
#include "interp/source.hpp"

namespace steep::detail::interp {

void transform_lines(const prim::Transform&, std::span<const Source> operands, const Shape& result, void* out);

}  // namespace steep::detail::interp
