// Products, Fourier transforms and dense solvers. Their results keep Steep's own shapes, which the package mends.
#include <steep/dense.hpp>
#include <steep/fft.hpp>
#include <steep/linear_algebra.hpp>

#include "python/native/precision.hpp"

namespace steep::python {
namespace {

/// `solve` takes a Dense<T>, and then the operands as typed arrays.
template <class Solve, class... Tensors>
nb::object dense(Solve solve, const Tensor& first, const Tensors&... rest) {
  return with_precision(first.dtype(), [&]<class T>(T) {
    return wrap(solve(detail::Dense<T>(), typed<T>(first), typed<T>(rest)...).handle(),
                std::max({first.rank, rest.rank...}));
  });
}

void bind_transforms(nb::module_& module) {
  using Axes = std::vector<int>;
  using detail::AxisList;
  module.def("fft", [](const Tensor& z, const Axes& axes, bool is_inverse) {
    return wrap(with_axes(axes, [&](AxisList list) { return is_inverse ? ifft(z.parts, list) : fft(z.parts, list); }),
                z.rank);
  });
  module.def("rfft", [](const Tensor& x, const Axes& axes) {
    return wrap(with_axes(axes, [&](AxisList list) { return rfft(x.real(), list); }), x.rank);
  });
  module.def("irfft", [](const Tensor& z, std::size_t length, const Axes& axes) {
    return wrap(with_axes(axes, [&](AxisList list) { return irfft(z.parts, length, list); }), z.rank);
  });
}

}  // namespace

void bind_algebra(nb::module_& module) {
  bind_transforms(module);
  module.def("matmul", [](const Tensor& a, const Tensor& b) { return wrap(matmul(a.real(), b.real()), 0); });
  module.def("cholesky",
             [](const Tensor& a) { return dense([](auto d, auto... in) { return d.cholesky(in...); }, a); });
  module.def("solve", [](const Tensor& a, const Tensor& b) {
    return dense([](auto d, auto... in) { return d.solve(in...); }, a, b);
  });
  module.def("least_squares", [](const Tensor& a, const Tensor& b) {
    return dense([](auto d, auto... in) { return d.least_squares(in...); }, a, b);
  });
  module.def("solve_triangular", [](const Tensor& a, const Tensor& b, bool is_upper) {
    return dense(
        [&](auto d, auto... in) { return d.solve_triangular(in..., is_upper ? Triangle::Upper : Triangle::Lower); }, a,
        b);
  });
  module.def("solve_tridiagonal",
             [](const Tensor& lower, const Tensor& middle, const Tensor& upper, const Tensor& b, int axis) {
               return dense([&](auto d, auto... in) { return d.solve_tridiagonal(in..., axis_of(axis)); }, lower,
                            middle, upper, b);
             });
}

}  // namespace steep::python
