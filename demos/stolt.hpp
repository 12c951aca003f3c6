// Stolt's migration of the zero-offset data of kirchhoff.hpp, in O(n log n) work.
//
// At a speed of 1, the image's plane wave (kz, kx) reaches the surface with the frequency w = sqrt(kz^2 + kx^2). So
//
//     image(kz, kx) = data(w, kx) dw/dkz,   with dw/dkz = kz / w
#pragma once

#include <numbers>
#include <steep/complex.hpp>
#include <steep/fft.hpp>
#include <steep/numeric.hpp>

namespace demo::stolt {

using namespace steep;

/// Zeros lengthen the record by these factors. In time they refine the spectrum, which is interpolated linearly. Across
/// the traces they keep one edge of the image from wrapping round to the other.
inline constexpr std::size_t kTimePadding = 4, kTracePadding = 2;

inline Arrayf32 migrate(const Arrayf32& data) {
  constexpr float kPi = std::numbers::pi_v<float>;
  const std::size_t samples = data.shape().width, traces = data.shape().height;
  const std::size_t length = kTimePadding * samples, width = kTracePadding * traces;
  const Arrayf32 padded = pad(pad(data, Axis::X, 0, length - samples), Axis::Y, 0, width - traces);
  const Arrayc64 spectrum = rfft(padded, {Axis::X, Axis::Y});

  // Frequencies count in steps of the spectrum along X. The survey is as long as it is deep.
  const Arrayf32 kz = index_f32(0, spectrum.shape().width), row = index_f32(1, 1, width);
  const Arrayf32 kx = min(row, width - row) * kTimePadding / kTracePadding, w = hypot(kz, kx);

  // The spectrum is smoothest with time measured from the middle of the record. This moves the origin there.
  const auto to_middle = [](const Arrayf32& frequency) { return polar(1, kPi / kTimePadding * frequency); };
  const Arrayc64 smooth = spectrum * to_middle(kz);
  const Arrayf32 below = floor(w), share = w - below;
  const Arrayc64 at_w = (1 - share) * gather1_floor(smooth, below) + share * gather1_floor(smooth, below + 1);

  // In two dimensions, a point's echo leads its wavelet by 45 degrees. The data leave that out, as Kirchhoff's sum
  // does.
  const Arrayc64 image = at_w * conj(to_middle(w)) * (kz / w) * std::polar(1.0F, kPi / 4);
  const Mask is_recorded = w > 0 && w < length / 2;
  const Arrayf32 whole = irfft(cond(is_recorded, image, 0), length, {Axis::X, Axis::Y});
  return whole.slice(Axis::X, 0, samples).slice(Axis::Y, 0, traces);
}

}  // namespace demo::stolt
