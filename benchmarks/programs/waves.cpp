// Acoustic waves, of 8th order in space and 2nd in time, as host time loops with no eval but on the inputs.
#include <array>
#include <cmath>
#include <numbers>

#include "arrays.hpp"

namespace bench::programs {
namespace {

/// The source's wavelet at a time step.
float ricker(int t) {
  const double a = std::pow(std::numbers::pi * 0.04 * (t - 30), 2);
  return static_cast<float>((1 - 2 * a) * std::exp(-a));
}

/// The damping along one axis, which rises through the 10 cells at each end.
Arrayf32 sponge(const Arrayf32& i, int n) {
  const Arrayf32 depth = max(0, max(10 - i, i - (n - 11))) / 10;
  return depth * depth;
}

/// Advances a field by one time step. `v2` is the squared speed.
void advance(Arrayf32& u, Arrayf32& previous, const Arrayf32& v2, const Arrayf32& damp,
             std::initializer_list<Axis> axes) {
  constexpr std::array kWeights{-205.F / 72, 8.F / 5, -1.F / 5, 8.F / 315, -1.F / 560};
  Arrayf32 laplacian = (static_cast<float>(axes.size()) * kWeights[0]) * u;
  for (std::size_t k = 1; k < kWeights.size(); ++k) {
    const auto by = static_cast<std::ptrdiff_t>(k);
    for (const Axis axis : axes)
      laplacian += kWeights[k] * (shift(u, axis, by, Edge::Zero) + shift(u, axis, -by, Edge::Zero));
  }
  const Arrayf32 next = (2 * u - (1 - damp) * previous + v2 * laplacian) / (1 + damp);
  previous = u;
  u = next;
}

/// What a line of receivers records from one source.
Arrayf32 shot2d(const Arrayf32& v2, const Arrayf32& damp, int n, int steps) {
  Arrayf32 u = Arrayf32::full({n, n}, 0), previous = u, record = Arrayf32::full({n, steps}, 0);
  const Arrayi64 receivers = Arrayi64::index(X, n);
  for (int t = 0; t < steps; ++t) {
    advance(u, previous, v2, damp, {X, Y});
    u(n / 2, 12) += ricker(t);
    record(receivers, t) = u(receivers, 14);
  }
  return record;
}

}  // namespace

Run wave3d(Size size) {
  const int n = pick(size, 48, 512), steps = pick(size, 60, 100);
  const Shape shape{n, n, n};
  const Arrayf32 x = Arrayf32::index(X, shape), y = Arrayf32::index(Y, shape), z = Arrayf32::index(Z, shape);
  const Arrayf32 damp = 0.1F * (sponge(x, n) + sponge(y, n) + sponge(z, n)), v2 = cond(z < n / 2, 0.09F, 0.16F);
  eval(damp, v2);
  return reading([=] {
    Arrayf32 u = Arrayf32::full(shape, 0), previous = u, record = Arrayf32::full({n, steps}, 0);
    const Arrayi64 receivers = Arrayi64::index(X, n);
    for (int t = 0; t < steps; ++t) {
      advance(u, previous, v2, damp, {X, Y, Z});
      u(n / 2, n / 2, 12) += ricker(t);
      record(receivers, t) = u(receivers, n / 2, 14);
    }
    return energy(record);
  });
}

Run wave2d(Size size) {
  const int n = pick(size, 128, 512), steps = pick(size, 200, 2000);
  const Arrayf32 x = Arrayf32::index(X, {n, n}), y = Arrayf32::index(Y, {n, n});
  const Arrayf32 damp = 0.1F * (sponge(x, n) + sponge(y, n)), v2 = cond(y < n / 2, 0.09F, 0.16F);
  eval(damp, v2);
  return reading([=] { return energy(shot2d(v2, damp, n, steps)); });
}

/// Reverse time migration: models a shot over a reflector, and migrates it with stored snapshots.
Run rtm2d(Size size) {
  const int n = pick(size, 128, 2048), steps = pick(size, 100, 500);
  const Arrayf32 x = Arrayf32::index(X, {n, n}), y = Arrayf32::index(Y, {n, n});
  const Arrayf32 damp = 0.1F * (sponge(x, n) + sponge(y, n)), v2 = cond(y < 24, 0.09F, 0.16F);
  const Arrayf32 smooth = 0.09F + 0.01F * y / n;
  eval(damp, v2, smooth);
  return reading([=] {
    const Arrayf32 data = shot2d(v2, damp, n, steps);
    Arrayf32 u = Arrayf32::full({n, n}, 0), previous_u = u, q = u, previous_q = u, image = u;
    std::vector<Arrayf32> snapshots;
    for (int t = 0; t < steps; ++t) {
      advance(u, previous_u, smooth, damp, {X, Y});
      u(n / 2, 12) += ricker(t);
      snapshots.push_back(u);
    }
    const Arrayi64 receivers = Arrayi64::index(X, n);
    for (int t = steps - 1; t >= 0; --t) {
      advance(q, previous_q, smooth, damp, {X, Y});
      q(receivers, 14) += data(receivers, t);
      image += q * snapshots[static_cast<std::size_t>(t)];
    }
    return energy(image);
  });
}

}  // namespace bench::programs
