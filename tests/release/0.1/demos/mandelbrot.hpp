// The Mandelbrot set. Each pixel leaves its loop by itself.
#pragma once

#include <steep/steep.hpp>

namespace demo {

template <class A>
struct Complex {
  A re, im;

  friend Complex operator+(const Complex& a, const Complex& b) { return {a.re + b.re, a.im + b.im}; }
  friend Complex square(const Complex& a) { return {a.re * a.re - a.im * a.im, 2 * a.re * a.im}; }
  friend A squared_length(const Complex& a) { return a.re * a.re + a.im * a.im; }
};

/// The picture is a square of this side, from -2 - 1.25i.
inline constexpr float kViewSize = 2.5f;

/// How many steps each pixel takes to escape, up to a limit.
inline steep::Arrayi32 escape_times(std::size_t side, int limit) {
  using namespace steep;
  const float pixel = kViewSize / static_cast<float>(side);
  Arrayi32 times = Arrayi32::zeros(side, side);
  parallel_for(times.shape(), [&](auto x, auto y) {
    const Complex<Arrayf32> c{cast<float>(x) * pixel - 2, cast<float>(y) * pixel - kViewSize / 2};
    Complex<Arrayf32> z = c;
    Arrayi32 steps = 0;
    const auto step = [&] {
      z = square(z) + c;
      steps += 1;
    };
    while_loop([&] { return steps < limit && squared_length(z) <= 4; }, step, z.re, z.im, steps);
    times(x, y) = steps;
  });
  return times;
}

}  // namespace demo
