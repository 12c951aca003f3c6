// FFTW's transforms of rows, in three precisions. The one in long double stands for the exact result.
#pragma once

#include <fftw3.h>

#include <complex>
#include <random>
#include <vector>

namespace steep::test {

template <class T>
using Line = std::vector<std::complex<T>>;

#define STEEP_FFTW(T, prefix)                                                                                        \
  inline Line<T> by_fftw(Line<T> rows, std::size_t length, int sign = FFTW_FORWARD) {                                \
    Line<T> out(rows.size());                                                                                        \
    const int n = static_cast<int>(length), count = static_cast<int>(rows.size() / length);                          \
    auto* const plan =                                                                                               \
        prefix##_plan_many_dft(1, &n, count, reinterpret_cast<prefix##_complex*>(rows.data()), nullptr, 1, n,        \
                               reinterpret_cast<prefix##_complex*>(out.data()), nullptr, 1, n, sign, FFTW_ESTIMATE); \
    prefix##_execute(plan);                                                                                          \
    prefix##_destroy_plan(plan);                                                                                     \
    return out;                                                                                                      \
  }
STEEP_FFTW(float, fftwf)
STEEP_FFTW(double, fftw)
STEEP_FFTW(long double, fftwl)
#undef STEEP_FFTW

/// Normal parts, which have all their digits.
template <class T>
Line<T> random_line(std::size_t size) {
  std::mt19937_64 random(size);
  std::normal_distribution<T> normal;
  Line<T> line(size);
  for (auto& each : line) each = {normal(random), normal(random)};
  return line;
}

template <class T>
Line<long double> exact_transform(const Line<T>& rows, std::size_t length, int sign = FFTW_FORWARD) {
  return by_fftw(Line<long double>(rows.begin(), rows.end()), length, sign);
}

/// The norm of the difference, over that of the exact result.
template <class T>
double relative_error(const Line<T>& found, const Line<long double>& exact) {
  long double error = 0, size = 0;
  for (std::size_t k = 0; k < exact.size(); ++k) {
    error += std::norm(std::complex<long double>(found.at(k)) - exact[k]);
    size += std::norm(exact[k]);
  }
  return static_cast<double>(std::sqrt(error / size));
}

}  // namespace steep::test
