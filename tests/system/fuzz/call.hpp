// How a random program runs as the function of a derivative.
#pragma once

#include <functional>
#include <steep/steep.hpp>
#include <vector>

namespace steep::fuzz {

struct Call {
  /// Takes an array of starting data, and gives it back with a part of the parameter in it, or as it is.
  std::function<Arrayf64(const Arrayf64&)> vary;
  /// Whether the program reads and evaluates its intermediate results. That must change none of its choices.
  bool evaluates;
};

/// All the elements of some arrays, as one vector.
template <class T>
Array<T> flattened(std::vector<Array<T>> parts) {
  for (Array<T>& part : parts) part = reshape(part, part.size());
  return concat(parts, Axis::X);
}

}  // namespace steep::fuzz
