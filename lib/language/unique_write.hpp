// Writes in which no two iterations meet, and which so need no order.
#pragma once

#include "lib/language/index_range.hpp"

namespace steep::detail {

/// Whether each position of a shape has an index of its own.
bool is_unique(const AffineIndex&, const Shape&);
/// `base`, with `values` at unique indices inside it. `flat` holds those that `affine` describes.
Value write_unique(const Value& base, const AffineIndex& affine, const Value& flat, const Value& values);

}  // namespace steep::detail
