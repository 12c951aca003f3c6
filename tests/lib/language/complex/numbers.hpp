// Complex numbers for tests, and ways to compare them.
#pragma once

#include <steep/complex.hpp>

#include "tests/support/checks.hpp"

namespace steep::test {

using C = std::complex<double>;
using CA = Arrayc128;
inline constexpr C kI{0, 1};

/// Whole parts from -50 to 50.
template <class T = double>
ComplexArray<T> jumbled_complex(const Shape& shape, int salt = 0) {
  return make(shape, tabulate(shape, [&](int x, int y, int z, int item) {
                return std::complex(static_cast<T>(jumbled(x, y, z + salt, item)),
                                    static_cast<T>(jumbled(x, y, z + salt, item + 9)));
              }));
}

/// The real parts, and then the imaginary ones.
template <class T>
Array<T> both_parts(const ComplexArray<T>& z) {
  return concat({reshape(real(z), z.size()), reshape(imag(z), z.size())}, Axis::X);
}

inline void expect_near(const CA& z, const std::vector<C>& expected, double tolerance = 1e-13) {
  const std::vector<C> found = z.to_vector();
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t k = 0; k < found.size(); ++k)
    EXPECT_LE(std::abs(found[k] - expected[k]), tolerance * (1 + std::abs(expected[k]))) << k << ": " << found[k];
}

}  // namespace steep::test
