// The constants of a Fourier transform, which are computed on the host once for each length and type.
#pragma once

#include <steep/detail/complex_value.hpp>

namespace steep::detail {

/// For a length that has steps; see core/ir/fourier/steps.hpp.
Value twiddles_for(Type, std::size_t length);

/// Bluestein's algorithm, for any other length n. Since 2 j k = j^2 + k^2 - (k - j)^2, the transform of x is
/// `chirp * convolution(chirp * x, conj(chirp))`, and that convolution takes two transforms of a longer length.
struct Chirp {
  Chirp(Type, std::size_t length);

  /// At least 2 n - 2, with only small factors.
  static std::size_t padded(std::size_t length);

  Complex factors;   ///< exp(-pi i k^2 / n), for each k below n
  Complex spectrum;  ///< the transform of their conjugates from -n to n, divided by the padded length
};

}  // namespace steep::detail
