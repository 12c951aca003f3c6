// Free functions that make arrays from host data, constants and indices.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <span>
#include <steep/array.hpp>
#include <vector>

namespace steep {

template <class T>
Array<T> make1(std::size_t width, const T* data, ArrayMemoryOverride = ARR_ANY) {
  return Array<T>::make1(width, data);
}
template <class T>
Array<T> make2(std::size_t width, std::size_t height, const T* data, ArrayMemoryOverride = ARR_ANY) {
  return Array<T>::make2(width, height, data);
}
template <class T>
Array<T> make1(std::size_t width, const std::vector<T*>& batch, ArrayMemoryOverride = ARR_ANY) {
  return Array<T>::make1(width, batch);
}
template <class T>
Array<T> make2(std::size_t width, std::size_t height, const std::vector<T*>& batch, ArrayMemoryOverride = ARR_ANY) {
  return Array<T>::make2(width, height, batch);
}

/// From any contiguous range that fills the shape. A moved std::vector is adopted without a copy.
template <std::ranges::contiguous_range R>
Array<std::ranges::range_value_t<R>> make(Shape shape, R&& values) {
  using T = std::ranges::range_value_t<R>;
  const std::size_t count = std::ranges::size(values);
  if constexpr (std::is_same_v<R, std::vector<T>>) {
    // With a wrong count the copying path throws, and the caller keeps the vector.
    if (count == shape.size()) {
      const auto owner = std::make_shared<std::vector<T>>(std::forward<R>(values));
      return Array<T>(detail::adopt_elements(detail::type_of<T>, shape, {owner, owner->data()}, count));
    }
  }
  return Array<T>(detail::copy_elements(detail::type_of<T>, shape, std::ranges::data(values), count));
}
template <std::ranges::contiguous_range R>
Array<std::ranges::range_value_t<R>> make(R&& values) {
  const Shape shape = std::ranges::size(values);
  return make(shape, std::forward<R>(values));
}
template <class T>
Array<T> make(Shape shape, std::initializer_list<T> values) {
  return make(shape, std::span(values.begin(), values.size()));
}
template <class T>
Array<T> make(std::initializer_list<T> values) {
  return make<T>(Shape(values.size()), values);
}

// zeros_f32, ones_f32 and index_f32, and the same for f64, i32, u32, i64 and u64.
#define STEEP_MAKERS(suffix)                                                                         \
  inline Array##suffix zeros_##suffix(std::size_t width, std::size_t height = 1) {                   \
    return Array##suffix::zeros(width, height);                                                      \
  }                                                                                                  \
  inline Array##suffix ones_##suffix(std::size_t width, std::size_t height = 1) {                    \
    return Array##suffix::ones(width, height);                                                       \
  }                                                                                                  \
  inline Array##suffix index_##suffix(std::size_t axis, std::size_t width, std::size_t height = 1) { \
    return Array##suffix::index(axis, width, height);                                                \
  }
STEEP_MAKERS(f32)
STEEP_MAKERS(f64)
STEEP_MAKERS(i32)
STEEP_MAKERS(u32)
STEEP_MAKERS(i64)
STEEP_MAKERS(u64)
#undef STEEP_MAKERS

}  // namespace steep
