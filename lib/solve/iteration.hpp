// The conjugate gradient iteration, for any operator and inner product.
#pragma once

#include <steep/solve.hpp>

#include "lib/solve/space.hpp"

namespace steep::detail {

/// The options have their tolerance, limit and preconditioner filled in. Every decision rests on them and on what the
/// space says of whole vectors, so processes that each hold a part of the vectors stay in step.
template <class T>
Solution<T> iterate(const Operator<T>& apply, const Space<T>&, const Array<T>& b, const SolveOptions<T>&);

}  // namespace steep::detail
