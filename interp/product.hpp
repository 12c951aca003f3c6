// Matrix-matrix products, in the order of core/ir/order.hpp.
#pragma once

#include "core/ir/primitives.hpp"
#include "interp/positions.hpp"
#include "interp/source.hpp"

namespace steep::detail::interp {

/// Computes a range of a shape to which the product broadcasts.
void multiply_matrices(prim::MatrixProduct, const Source& a, const Source& b, const Shape&, Range, void* out);

}  // namespace steep::detail::interp
