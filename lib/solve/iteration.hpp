// The conjugate gradient iteration, for any operator and inner product.
#pragma once

#include <steep/solve.hpp>

#include "lib/solve/space.hpp"

namespace steep::detail {

/// Where each step's residual is compared with the goal. Both give the same bits.
enum class TestOn {
  Host,    ///< The operators, the inner product and on_iteration are called in each step
  Device,  ///< The steps are one while_loop, so its functions must do nothing but record. on_iteration is not called
};

/// The options have their tolerance, limit and preconditioner filled in. Every decision rests on them and on what the
/// space says of whole vectors, so processes that each hold a part of the vectors stay in step.
template <class T>
Solution<T> iterate(const Operator<T>& apply, const Space<T>&, const Array<T>& b, const SolveOptions<T>&,
                    TestOn = TestOn::Host);

}  // namespace steep::detail
