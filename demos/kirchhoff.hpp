// Kirchhoff migration of zero-offset seismic data. Each row is one trace, and time or depth runs along it.
#pragma once

#include <steep/steep.hpp>

namespace demo {

/// The survey's length and depth. The wave speed is 1, so depth and time share their unit.
inline constexpr float kSurveySize = 12;

/// Each image point sums the samples at which an echo from it would reach the receivers. This gives the sample of the
/// receiver `iy`, which is a host number or an array.
inline auto echoes_in(const steep::Arrayf32& data) {
  using namespace steep;
  const std::size_t NT = data.shape().width, N = data.shape().height;
  const float dt = kSurveySize / static_cast<float>(NT), dx = kSurveySize / static_cast<float>(N);
  const Arrayf32 z = dt * index_f32(0, NT, N);
  const Arrayf32 x = dx * index_f32(1, NT, N);
  return [=]<class Index>(const Index& iy) {
    using Real = std::conditional_t<AnyArray<Index>, Arrayf32, float>;
    const Arrayf32 offset = x - Real(iy) * dx;
    const Arrayf32 it = 0.5f + sqrt(z * z + offset * offset) * (1 / dt);
    return gather2_floor(data, it, iy);
  };
}

/// A host loop, which the JIT rolls.
inline steep::Arrayf32 migrate(const steep::Arrayf32& data) {
  const auto echo_at = echoes_in(data);
  steep::Arrayf32 model = steep::Arrayf32::full(data.shape(), 0);
  for (std::size_t iy = 0; iy < data.shape().height; ++iy) model += echo_at(iy);
  return model;
}

/// The same, recorded once and not once for each trace.
inline steep::Arrayf32 migrate_in_one_loop(const steep::Arrayf32& data) {
  const auto echo_at = echoes_in(data);
  steep::Arrayf32 model = steep::Arrayf32::full(data.shape(), 0);
  steep::for_range(0, static_cast<std::int64_t>(data.shape().height), [&](auto iy) { model += echo_at(iy); }, model);
  return model;
}

/// What the receivers record from one point scatterer: a Ricker wavelet along a hyperbola.
inline steep::Arrayf32 echo(std::size_t NT, std::size_t N, std::size_t depth_sample, std::size_t trace) {
  using namespace steep;
  const float dt = kSurveySize / static_cast<float>(NT), dx = kSurveySize / static_cast<float>(N);
  const float depth = dt * static_cast<float>(depth_sample);
  const Arrayf32 offset = dx * (index_f32(1, NT, N) - trace);
  const Arrayf32 delay = (dt * index_f32(0, NT, N) - sqrt(depth * depth + offset * offset)) / 0.08f;
  return (1 - 2 * delay * delay) * exp(-delay * delay);
}

}  // namespace demo
