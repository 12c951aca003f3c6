// The arithmetic of a step. One source serves the host and the writing of kernels, so both have the same bits.
//
// A Number has + - * and fma, and `like(number, constant)` gives a constant in its type.
#pragma once

#include <array>
#include <cmath>
#include <concepts>

#include "core/ir/fourier/steps.hpp"

namespace steep::detail::fourier {

using std::fma;

template <std::floating_point T>
T like(T, double constant) {
  return static_cast<T>(constant);
}

template <class Number>
Pair<Number> operator+(const Pair<Number>& a, const Pair<Number>& b) {
  return {a.re + b.re, a.im + b.im};
}
template <class Number>
Pair<Number> operator-(const Pair<Number>& a, const Pair<Number>& b) {
  return {a.re - b.re, a.im - b.im};
}
template <class Number>
Pair<Number> operator*(const Pair<Number>& a, const Pair<Number>& b) {
  return {fma(a.re, b.re, -(a.im * b.im)), fma(a.re, b.im, a.im * b.re)};
}

/// From its two entries in the table.
template <class Number>
Pair<Number> long_twiddle(const Pair<Number>& coarse, const Pair<Number>& fine) {
  return coarse + coarse * fine;
}

/// Sets `low` to a + i b, and `high` to a - i b.
template <class Number>
void turn_apart(const Pair<Number>& a, const Pair<Number>& b, Pair<Number>& low, Pair<Number>& high) {
  low = {a.re - b.im, a.im + b.re};
  high = {a.re + b.im, a.im - b.re};
}

/// Elements t and radix - t have conjugate roots. So their sum meets only cosines, and their difference only sines.
template <class Number>
void odd_butterfly(std::span<Pair<Number>> v) {
  const std::size_t radix = v.size(), half = radix / 2;
  const std::span<const Pair<double>> roots = roots_of_radix(radix);
  const Pair<Number> first = v[0];  // NOLINT(performance-unnecessary-copy-initialization): v[0] changes below.
  std::array<Pair<Number>, kLargestRadix / 2 + 1> sums, differences;
  for (std::size_t t = 1; t <= half; ++t) {
    sums[t] = v[t] + v[radix - t];
    differences[t] = v[t] - v[radix - t];
    v[0] = v[0] + sums[t];
  }
  for (std::size_t k = 1; k <= half; ++k) {
    Pair<Number> even = first, odd{};
    for (std::size_t t = 1; t <= half; ++t) {
      const Number cosine = like(first.re, roots[k * t % radix].re), sine = like(first.re, roots[k * t % radix].im);
      const Pair<Number>& difference = differences[t];
      even = {fma(sums[t].re, cosine, even.re), fma(sums[t].im, cosine, even.im)};
      odd = t == 1 ? Pair<Number>{difference.re * sine, difference.im * sine}
                   : Pair<Number>{fma(difference.re, sine, odd.re), fma(difference.im, sine, odd.im)};
    }
    turn_apart(even, odd, v[k], v[radix - k]);
  }
}

template <class Number>
void butterfly(std::span<Pair<Number>> v) {
  if (v.size() == 2) {
    const Pair<Number> sum = v[0] + v[1];
    v[1] = v[0] - v[1];
    v[0] = sum;
  } else if (v.size() == 4) {
    const Pair<Number> even = v[0] + v[2], odd = v[1] + v[3];
    turn_apart(v[0] - v[2], v[1] - v[3], v[3], v[1]);
    v[0] = even + odd;
    v[2] = even - odd;
  } else {
    odd_butterfly(v);
  }
}

/// Takes some steps on a set of elements that they keep to, which is a whole line or `radix_of(steps)` elements of it.
/// The set's span is `span` before the first of them. `twiddle(step, t, k)` gets a k within the set.
template <class Number, class Twiddle>
void take_steps(std::vector<Pair<Number>>& elements, Steps steps, std::size_t span, Twiddle twiddle) {
  std::vector<Pair<Number>> next(elements.size());
  std::array<Pair<Number>, kLargestRadix> v;
  for (const Step& step : steps) {
    const std::size_t count = elements.size() / step.radix;
    for (std::size_t j = 0; j < count; ++j) {
      const std::size_t k = j % span;
      for (std::size_t t = 0; t < step.radix; ++t) {
        const Pair<Number>& element = elements[j + t * count];
        v[t] = t > 0 && step.has_twiddles() ? element * twiddle(step, t, k) : element;
      }
      butterfly(std::span(v).first(step.radix));
      for (std::size_t t = 0; t < step.radix; ++t) next[(j - k) * step.radix + k + t * span] = v[t];
    }
    elements.swap(next);
    span *= step.radix;
  }
}

/// Takes some of a transform's steps on the host.
template <std::floating_point T>
void take_steps(std::vector<Pair<T>>& line, Steps steps, const T* table) {
  take_steps(line, steps, steps[0].span, [&](const Step& step, std::size_t t, std::size_t k) {
    const auto entry = [&](std::size_t at) { return Pair<T>{table[step.row(t, 0) + at], table[step.row(t, 1) + at]}; };
    return step.fine == 0 ? entry(k) : long_twiddle(entry(step.fine + k / step.fine), entry(k % step.fine));
  });
}

}  // namespace steep::detail::fourier
