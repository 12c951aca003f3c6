// A matrix product as a loop nest. On a GPU, the JIT stages tiles of both matrices in local memory.
#pragma once

#include <steep/steep.hpp>

namespace demo {

template <class T>
steep::Array<T> loop_product(const steep::Array<T>& a, const steep::Array<T>& b) {
  using namespace steep;
  Array<T> c = Array<T>::zeros(b.shape().width, a.shape().height);
  parallel_for(c.shape(), [&](auto x, auto y) {
    Array<T> total = 0;
    for_range(0, static_cast<std::int64_t>(a.shape().width), [&](auto k) { total += a(k, y) * b(x, k); }, total);
    c(x, y) = total;
  });
  return c;
}

}  // namespace demo
