// What a solver needs to know of its vectors as wholes, which several processes may each hold a part of.
#pragma once

#include <array>
#include <functional>
#include <steep/solve.hpp>

namespace steep::detail {

/// Gives one element.
template <class T>
using InnerProduct = std::function<Array<T>(const Array<T>&, const Array<T>&)>;

template <class T>
struct Space {
  InnerProduct<T> inner;
  /// The least and the greatest element.
  std::function<std::array<T, 2>(const Array<T>&)> range;
  std::size_t size;
  std::size_t first = 0;           ///< the position of this process's part
  bool is_in_one_process = false;  ///< then `inner` only records, and may be part of a loop's body
};

/// Checks the options, and fills in those that were left out. A matrix also gives its diagonal.
template <class T>
Solution<T> solve_in(const Space<T>&, const Operator<T>& apply, const std::optional<Array<T>>& diagonal,
                     const Array<T>& b, SolveOptions<T>);

}  // namespace steep::detail
