// Powers of two that bring a system's numbers near 1, so that the iteration's inner products stay within range.
//
// With b times 2^load, A times 2^matrix and the preconditioner times 2^preconditioner, each iterate is the plain one
// times 2^(load - matrix). Nothing is rounded differently, unless it would have overflowed or underflowed.
#pragma once

#include <steep/solve.hpp>

#include "lib/solve/space.hpp"

namespace steep::detail {

struct Balance {
  int load = 0, matrix = 0, preconditioner = 0;
};

/// Looks at b alone, and so calls no operator.
template <class T>
Balance balance_of_load(const Space<T>&, const Array<T>& b);

/// Also tries each operator on one vector. The preconditioner may be empty.
template <class T>
Balance balance_of_system(const Space<T>&, const Operator<T>& apply, const Operator<T>& preconditioner,
                          const Array<T>& b);

/// `a` times 2^exponent.
template <class T>
Array<T> scaled(const Array<T>& a, int exponent);

/// The operator times 2^exponent. An empty one stays empty.
template <class T>
Operator<T> scaled(const Operator<T>&, int exponent);

}  // namespace steep::detail
