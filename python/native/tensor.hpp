// What a Python array holds: Steep's handles, and the rank that a Shape does not have.
#pragma once

#include <optional>
#include <steep/detail/complex_value.hpp>
#include <thread>
#include <vector>

#include "core/ir/shape.hpp"
#include "python/native/dtype.hpp"
#include "python/native/module.hpp"

namespace steep::python {

using detail::Complex;
using detail::Value;

inline constexpr int kMostAxes = 4;
/// A Python shape, whose last extent is the width.
using Extents = std::vector<std::int64_t>;

/// The base of the package's class Array. It is a variable: operations in place give it another value.
struct Tensor {
  Tensor(Value re, std::optional<Value> im, int own_rank);
  Tensor(const Tensor&) = delete;
  Tensor& operator=(const Tensor&) = delete;
  ~Tensor();

  DType dtype() const { return dtype_of(parts.re.type(), is_complex); }
  const Shape& shape() const { return parts.shape(); }
  /// Throws TypeError for a complex array.
  const Value& real() const;
  Extents extents() const;

  Complex parts;  ///< a real array has only the first
  bool is_complex;
  int rank;
  bool is_view = false;  ///< where NumPy would have a view

 private:
  friend void note_live_arrays();
  // All arrays are in one list, which the GIL guards.
  static inline constinit Tensor* newest_ = nullptr;
  Tensor *older_, *newer_ = nullptr;
  std::thread::id thread_ = std::this_thread::get_id();
};

/// A new Python array, of at least the rank that its shape needs. A trace that has grown too heavy is evaluated here.
nb::object wrap(Value, int rank);
nb::object wrap(Complex, int rank);
/// Marks a new array as one that would be a view in NumPy.
nb::object as_view(nb::object array);
/// Null for anything else.
Tensor* as_tensor(nb::handle);
/// One value for each real array, and two for each complex one.
std::vector<Value> all_parts_of(const std::vector<Tensor*>&);

/// Tells the library which arrays this thread holds, as C++ does by each assignment. Call it before an evaluation.
void note_live_arrays();

/// Throws ShapeError for a negative extent, or too many.
Shape shape_of(const Extents&);
inline int rank_of(const Extents& extents) { return static_cast<int>(extents.size()); }
/// As Python prints it.
std::string describe(const Extents&);
/// -1 is the last.
inline Axis axis_of(int from_end) { return detail::kAxes.at(static_cast<std::size_t>(-1 - from_end)); }

/// Calls `f` with a list of one to four axes.
template <class F>
auto with_axes(const std::vector<int>& axes, F f) {
  const auto at = [&](std::size_t k) { return axis_of(axes.at(k)); };
  if (axes.size() <= 2) return axes.size() == 1 ? f({at(0)}) : f({at(0), at(1)});
  return axes.size() == 3 ? f({at(0), at(1), at(2)}) : f({at(0), at(1), at(2), at(3)});
}

/// For an operation that treats both parts of a complex array alike.
template <class F>
nb::object by_parts(const Tensor& array, int rank, const F& f) {
  if (!array.is_complex) return wrap(f(array.parts.re), rank);
  Value re = f(array.parts.re);
  return wrap(Complex{std::move(re), f(array.parts.im)}, rank);
}

}  // namespace steep::python
