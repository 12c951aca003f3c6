// Roots of unity, with the same bits on every host.
#pragma once

#include <cstdint>

namespace steep::detail::fourier {

/// The two parts of a complex number, as host numbers or as a kernel's values.
template <class Number>
struct Pair {
  Number re, im;
};

/// exp(-2 pi i k / n). It is worked out to about 100 bits, and then rounded.
Pair<double> root(std::uint64_t k, std::uint64_t n);
/// The same less 1, which is accurate even for a tiny angle.
Pair<double> root_less_one(std::uint64_t k, std::uint64_t n);

}  // namespace steep::detail::fourier
