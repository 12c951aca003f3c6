// The program around nbody.hpp: leapfrog steps, which keep the energy.
#include "nbody.hpp"

#include "demo.hpp"

namespace {

using namespace steep;
using Vectors = demo::Vector3<Arrayf32>;

float energy(const Vectors& at, const Vectors& speed, const Arrayf32& mass) {
  const Vectors gap = at - Vectors{transpose(at.x), transpose(at.y), transpose(at.z)};
  const Arrayf32 potential = -sum(mass * transpose(mass) * rsqrt(dot(gap, gap) + demo::kSoftening));
  return (0.5f * (sum(mass * dot(speed, speed)) + potential)).read_scalar();
}

float energy_ratio(std::size_t count, int steps) {
  constexpr float kStep = 0.02f;
  RNGf32 rng;
  Vectors at{rng_normal_make(rng, count), rng_normal_make(rng, count), rng_normal_make(rng, count)};
  Vectors speed = 0 * at;
  const Arrayf32 mass = Arrayf32::full(count, 1 / static_cast<float>(count));
  eval(at.x, at.y, at.z, speed.x, speed.y, speed.z, mass);
  const float before = energy(at, speed, mass);
  for (int step = 0; step < steps; ++step) {
    at = at + kStep / 2 * speed;
    speed = speed + kStep * demo::accelerations(at, mass);
    at = at + kStep / 2 * speed;
    eval(at.x, at.y, at.z, speed.x, speed.y, speed.z);
  }
  return energy(at, speed, mass) / before;
}

}  // namespace

int main(int argc, char** argv) {
  std::size_t count = 4096;
  int steps = 20;
  return demo::Demo("nbody", "Lets a cloud of bodies fall together.")
      .size("bodies", count, "How many bodies")
      .size("steps", steps, "Time steps")
      .run(argc, argv,
           [&] { demo::report("1, the last energy over the first", [&] { return energy_ratio(count, steps); }); });
}
