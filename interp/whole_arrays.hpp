// Scans, sorts, selections and matrix products, on whole arrays.
#pragma once

#include <span>

#include "core/ir/operation.hpp"
#include "interp/source.hpp"

namespace steep::detail::interp {

void compute_whole(const Operation&, std::span<const Source> operands, const Shape& result, void* out);

}  // namespace steep::detail::interp
