// Acoustic waves, of 8th order in space and 2nd in time, as time loops with no eval but on the inputs.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "acoustic.hpp"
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

/// The wavelet for each kind of time loop: numbers for a host loop, and an array for a for_range.
class Wavelet {
 public:
  Wavelet(Setup setup, int steps) {
    if (setup.spelling != Spelling::ForRange) return;
    std::vector<float> samples(static_cast<std::size_t>(steps));
    std::ranges::generate(samples, [t = 0]() mutable { return ricker(t++); });
    samples_ = on_device(+make(samples));
  }
  float operator[](int t) const { return ricker(t); }
  Arrayf32 operator[](const Arrayi64& t) const { return samples_[t]; }

 private:
  Arrayf32 samples_;
};

/// A field at each time step. A host loop keeps a list of arrays, and a for_range the planes of one.
struct Snapshots {
  Snapshots(Setup setup, int n, int steps) {
    if (setup.spelling != Spelling::ForRange) return;
    planes = Arrayf32::full({n, n, steps}, 0);
    x = Arrayi64::index(X, {n, 1});
    y = Arrayi64::index(Y, {1, n});
  }
  void keep(int, const Arrayf32& u) { list.push_back(u); }
  void keep(const Arrayi64& t, const Arrayf32& u) { planes(x, y, t) = u; }
  const Arrayf32& operator[](int t) const { return list[static_cast<std::size_t>(t)]; }
  Arrayf32 operator[](const Arrayi64& t) const { return planes(x, y, t); }

  std::vector<Arrayf32> list;
  Arrayf32 planes;
  Arrayi64 x, y;
};

/// What a line of receivers records from one source.
Arrayf32 shot2d(Setup setup, const Wavelet& wavelet, const Arrayf32& v2, const Arrayf32& damp, int n, int steps) {
  Arrayf32 u = Arrayf32::full({n, n}, 0), previous = u, record = Arrayf32::full({n, steps}, 0);
  const Arrayi64 receivers = Arrayi64::index(X, n);
  const auto step = [&](const auto& t) {
    advance(u, previous, v2, damp, {X, Y});
    u(n / 2, 12) += wavelet[t];
    record(receivers, t) = u(receivers, 14);
  };
  time_loop(setup, steps, step, u, previous, record);
  return record;
}

/// How far the record of a smooth model lies from that of a reflector, as a function of the squared speeds.
Run misfit_of_shot(Setup setup, int steps) {
  const int n = pick(setup, 128, 2048);
  const Arrayf32 x = Arrayf32::index(X, {n, n}), y = Arrayf32::index(Y, {n, n});
  const Arrayf32 damp = on_device(0.1F * (sponge(x, n) + sponge(y, n)));
  const Wavelet wavelet(setup, steps);
  const Arrayf32 data = on_device(shot2d(setup, wavelet, on_device(cond(y < 24, 0.09F, 0.16F)), damp, n, steps));
  const auto f = [=](const Arrayf32& v2) {
    const Arrayf32 residual = shot2d(setup, wavelet, v2, damp, n, steps) - data;
    return sum(residual * residual);
  };
  return objective(setup, f, 0.09F + 0.01F * y / n);
}

}  // namespace

Run misfit(Setup setup) { return misfit_of_shot(setup, pick(setup, 200, 500)); }

/// Its whole tape would take 40 times the limit on a GPU.
Run long_misfit(Setup setup) {
  Options options;
  options.memory_limit = pick(setup, 8'000'000U, 2'000'000'000U);
  init(options);
  return misfit_of_shot(setup, pick(setup, 1000, 5000));
}

Run wave3d(Setup setup) {
  const int n = pick(setup, 48, 512), steps = pick(setup, 60, 100);
  const Shape shape{n, n, n};
  const Arrayf32 x = Arrayf32::index(X, shape), y = Arrayf32::index(Y, shape), z = Arrayf32::index(Z, shape);
  const Arrayf32 damp = 0.1F * (sponge(x, n) + sponge(y, n) + sponge(z, n)), v2 = cond(z < n / 2, 0.09F, 0.16F);
  eval(damp, v2);
  const Wavelet wavelet(setup, steps);
  return reading([=] {
    Arrayf32 u = Arrayf32::full(shape, 0), previous = u, record = Arrayf32::full({n, steps}, 0);
    const Arrayi64 receivers = Arrayi64::index(X, n);
    const auto step = [&](const auto& t) {
      advance(u, previous, v2, damp, {X, Y, Z});
      u(n / 2, n / 2, 12) += wavelet[t];
      record(receivers, t) = u(receivers, n / 2, 14);
    };
    time_loop(setup, steps, step, u, previous, record);
    return energy(record);
  });
}

Run wave2d(Setup setup) {
  const int n = pick(setup, 128, 512), steps = pick(setup, 200, 2000) * setup.steps_factor;
  const Arrayf32 x = Arrayf32::index(X, {n, n}), y = Arrayf32::index(Y, {n, n});
  const Arrayf32 damp = 0.1F * (sponge(x, n) + sponge(y, n)), v2 = cond(y < n / 2, 0.09F, 0.16F);
  eval(damp, v2);
  const Wavelet wavelet(setup, steps);
  return reading([=] { return energy(shot2d(setup, wavelet, v2, damp, n, steps)); });
}

/// Reverse time migration: models a shot over a reflector, and migrates it with stored snapshots.
Run rtm2d(Setup setup) {
  const int n = pick(setup, 128, 2048), steps = pick(setup, 100, 500);
  const Arrayf32 x = Arrayf32::index(X, {n, n}), y = Arrayf32::index(Y, {n, n});
  const Arrayf32 damp = 0.1F * (sponge(x, n) + sponge(y, n)), v2 = cond(y < 24, 0.09F, 0.16F);
  const Arrayf32 smooth = 0.09F + 0.01F * y / n;
  eval(damp, v2, smooth);
  const Wavelet wavelet(setup, steps);
  return reading([=] {
    const Arrayf32 data = shot2d(setup, wavelet, v2, damp, n, steps);
    Arrayf32 u = Arrayf32::full({n, n}, 0), previous_u = u, q = u, previous_q = u, image = u;
    Snapshots snapshots(setup, n, steps);
    const auto forward = [&](const auto& t) {
      advance(u, previous_u, smooth, damp, {X, Y});
      u(n / 2, 12) += wavelet[t];
      snapshots.keep(t, u);
    };
    time_loop(setup, steps, forward, u, previous_u, snapshots.planes);
    const Arrayi64 receivers = Arrayi64::index(X, n);
    const auto backward = [&](const auto& k) {
      const auto t = steps - 1 - k;
      advance(q, previous_q, smooth, damp, {X, Y});
      q(receivers, 14) += data(receivers, t);
      image += q * snapshots[t];
    };
    time_loop(setup, steps, backward, q, previous_q, image);
    return energy(image);
  });
}

}  // namespace bench::programs
