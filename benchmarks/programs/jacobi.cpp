// Jacobi sweeps over a grid's interior. jacobi_2d, after NPBench, is written in each way that the manual offers.
#include "arrays.hpp"

namespace bench::programs {
namespace {

/// NumPy's a[y : y + height - 2, x : x + width - 2]. From (1, 1), that is the interior.
template <class T>
Array<T> window(const Array<T>& a, std::size_t x, std::size_t y) {
  return a.slice(X, x, x + a.shape().width - 2).slice(Y, y, y + a.shape().height - 2);
}

/// NumPy's a[1:-1, 1:-1] = values.
template <class T>
Array<T> with_interior(const Array<T>& a, const Array<T>& values) {
  return with_slice(a, Y, 1, with_slice(a.slice(Y, 1, a.shape().height - 1), X, 1, values));
}

/// `sweep(a, b, n)` sets the interior of b from a.
template <class Sweep>
Run alternating_sweeps(Setup setup, Sweep sweep) {
  const int n = pick(setup, 150, 2800), steps = pick(setup, 49, 999) * setup.steps_factor;
  const Arrayf64 first_a = noise_on_device({n, n}, 1), first_b = noise_on_device({n, n}, 2);
  return evaluating([=] {
    Arrayf64 a = first_a, b = first_b;
    const auto step = [&](const auto&) {
      sweep(a, b, n);
      sweep(b, a, n);
    };
    time_loop(setup, steps, step, a, b);
    return a;
  });
}

}  // namespace

/// Heat flows in from two edges, which keep their temperatures.
Run heat2d(Setup setup) {
  const std::size_t n = pick(setup, 256U, 8192U);
  const int steps = pick(setup, 100, 200) * setup.steps_factor;
  const Arrayf32 x = index_f32(0, n, n), y = index_f32(1, n, n);
  const Arrayf32 start = cond(y == 0, 1.F, 0.F) + cond(x == 0, 0.5F, 0.F);
  eval(start);
  return reading([=] {
    Arrayf32 u = start;
    const auto step = [&](const auto&) {
      const Arrayf32 interior = 0.25F * (window(u, 0, 1) + window(u, 2, 1) + window(u, 1, 0) + window(u, 1, 2));
      u = with_interior(u, interior);
    };
    time_loop(setup, steps, step, u);
    return energy(u);
  });
}

Run jacobi_2d(Setup setup) {
  return alternating_sweeps(setup, [](const Arrayf64& a, Arrayf64& b, int n) {
    parallel_for({n - 2, n - 2}, [&](auto x, auto y) {
      b(x + 1, y + 1) = 0.2 * (a(x + 1, y + 1) + a(x, y + 1) + a(x + 2, y + 1) + a(x + 1, y + 2) + a(x + 1, y));
    });
  });
}

Run jacobi_2d_shift(Setup setup) {
  return alternating_sweeps(setup, [](const Arrayf64& a, Arrayf64& b, int n) {
    const auto x = Arrayi32::index(X, {n, 1}), y = Arrayi32::index(Y, {1, n});
    const Mask inside = x > 0 && x < n - 1 && y > 0 && y < n - 1;
    b = cond(inside, 0.2 * (a + shift(a, X, 1) + shift(a, X, -1) + shift(a, Y, -1) + shift(a, Y, 1)), b);
  });
}

Run jacobi_2d_slice(Setup setup) {
  return alternating_sweeps(setup, [](const Arrayf64& a, Arrayf64& b, int) {
    b = with_interior(b,
                      0.2 * (window(a, 1, 1) + window(a, 0, 1) + window(a, 2, 1) + window(a, 1, 2) + window(a, 1, 0)));
  });
}

}  // namespace bench::programs
