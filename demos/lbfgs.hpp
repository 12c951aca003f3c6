// Minimises a function of an array by L-BFGS, with a backtracking line search.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <steep/gradient.hpp>
#include <steep/steep.hpp>
#include <vector>

namespace demo::lbfgs {

using namespace steep;

inline constexpr std::size_t kMemory = 10;
inline constexpr int kMostTrials = 10;

inline double dot(const Arrayf32& a, const Arrayf32& b) { return dot_product(a, b).read_scalar(); }

/// A step s, and the change y of the gradient over it.
struct Secant {
  Arrayf32 s, y;
  double sy;
};

/// The inverse Hessian that the secants imply, times q. With none, the largest element of the result is 1.
inline Arrayf32 newton_step(const std::deque<Secant>& past, Arrayf32 q) {
  if (past.empty()) return q / max(abs(q));
  // Each sum is evaluated, so that the same kernel serves any number of secants.
  const auto add = [&](double times, const Arrayf32& v) {
    q += times * v;
    eval(q);
  };
  std::vector<double> alpha(past.size());
  for (std::size_t k = past.size(); k-- > 0;) {
    alpha[k] = dot(past[k].s, q) / past[k].sy;
    add(-alpha[k], past[k].y);
  }
  q *= past.back().sy / dot(past.back().y, past.back().y);
  eval(q);
  for (std::size_t k = 0; k < past.size(); ++k) add(alpha[k] - dot(past[k].y, q) / past[k].sy, past[k].s);
  return q;
}

struct Iterate {
  Arrayf32 x, slope;
  double value;
};

/// Calls `progress` with the start as iteration 0, and after each step. Ends early if no step lowers `f`.
inline Iterate minimise(const std::function<Arrayf32(const Arrayf32&)>& f, const Arrayf32& start, int iterations,
                        const std::function<void(int, const Iterate&)>& progress) {
  const auto at = [&](const Arrayf32& x) {
    eval(x);
    const auto [value, by] = gradient(f, x);
    eval(value, by[0]);
    return Iterate{x, by[0], value.read_scalar()};
  };
  std::deque<Secant> past;
  Iterate now = at(start);
  progress(0, now);
  for (int done = 0; done < iterations; ++done) {
    Arrayf32 s = -newton_step(past, now.slope);
    if (!(dot(s, now.slope) < 0)) break;
    Iterate next = at(now.x + s);
    for (int trial = 1; !(next.value < now.value + 1e-4 * dot(s, now.slope)); ++trial) {
      if (trial == kMostTrials) return now;
      s /= 3;
      next = at(now.x + s);
    }
    const Arrayf32 y = next.slope - now.slope;
    if (const double sy = dot(s, y); sy > 0) past.push_back({s, y, sy});
    if (past.size() > kMemory) past.pop_front();
    now = next;
    progress(done + 1, now);
  }
  return now;
}

}  // namespace demo::lbfgs
