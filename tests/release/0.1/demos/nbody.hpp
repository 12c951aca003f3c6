// Gravity between all pairs of bodies, with a vector type of the program's own.
#pragma once

#include <steep/steep.hpp>

namespace demo {

template <class A>
struct Vector3 {
  A x, y, z;

  template <class I>
  Vector3 operator[](const I& i) const {
    return {x[i], y[i], z[i]};
  }
  friend Vector3 operator+(const Vector3& a, const Vector3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend Vector3 operator-(const Vector3& a, const Vector3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend Vector3 operator*(const A& s, const Vector3& a) { return {s * a.x, s * a.y, s * a.z}; }
  friend A dot(const Vector3& a, const Vector3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
};

/// Added to each squared distance, so that a body pulls itself with no force.
inline constexpr float kSoftening = 0.01f;

template <class A>
Vector3<A> accelerations(const Vector3<A>& at, const A& mass) {
  using namespace steep;
  Vector3<A> pull{0, 0, 0};
  parallel_for(mass.size(), [&](auto i) {
    const auto add_body = [&](auto j) {
      const Vector3<A> gap = at[j] - at[i];
      const A inverse = rsqrt(dot(gap, gap) + kSoftening);
      pull = pull + mass[j] * (inverse * inverse * inverse) * gap;
    };
    for_range(0, static_cast<std::int64_t>(mass.size()), add_body, pull.x, pull.y, pull.z);
  });
  return pull;
}

}  // namespace demo
