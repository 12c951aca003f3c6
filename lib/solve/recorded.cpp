// An outer while_loop restarts from the true residual, as lib/solve/iteration.cpp does on the host, and an inner one
// takes the steps. A breakdown makes every number NaN, which ends both.
#include "lib/solve/recorded.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <steep/steep.hpp>

namespace steep::detail {
namespace {

template <class T>
constexpr T kNaN = std::numeric_limits<T>::quiet_NaN();

/// For a load whose largest element is near 1, or 0.
template <class T>
class RecordedIteration {
 public:
  RecordedIteration(Operator<T> apply, Operator<T> preconditioner, const Array<T>& b, std::size_t max_iterations)
      : apply_(std::move(apply)),
        preconditioner_(std::move(preconditioner)),
        b_(b),
        most_steps_(static_cast<std::int64_t>(std::min<std::size_t>(max_iterations, INT64_MAX))),
        x_(Array<T>::full(b.shape(), 0)),
        r_(b) {}

  Array<T> solve(double tolerance) {
    constexpr double kLeastTolerance = std::numeric_limits<T>::epsilon() / 16;
    const Array<T> bb = dot_product(b_, b_);
    const auto square_for = [&](double residual) { return static_cast<T>(residual * residual) * bb; };
    const Array<T> enough = square_for(std::max(tolerance, kLeastTolerance));
    Array<T> rr = bb, before = std::numeric_limits<T>::infinity(), goal = enough;
    Mask has_reached_goal = false;
    const auto descend_and_measure = [&] {
      has_reached_goal = has_reached_goal || descend(rr, goal) <= goal;
      r_ = b_ - apply_(x_);
      before = rr;
      rr = dot_product(r_, r_);
      goal = enough / 4;
    };
    while_loop([&] { return rr > enough && rr < before / 4 && steps_ < most_steps_; }, descend_and_measure, x_, r_,
               steps_, rr, before, goal, has_reached_goal);
    const Mask is_useful = rr <= enough || (has_reached_goal && rr <= square_for(kLargestStagnantResidual));
    return cond(is_useful && isfinite(bb), x_, kNaN<T>);
  }

 private:
  Array<T> preconditioned() const { return preconditioner_ ? preconditioner_(r_) : r_; }

  /// Takes the square of the running residual, and gives it after the last step.
  Array<T> descend(Array<T> rr, const Array<T>& goal) {
    Array<T> p = preconditioned(), rz = preconditioner_ ? dot_product(r_, p) : rr;
    const auto step = [&] {
      const Array<T> Ap = apply_(p), pAp = dot_product(p, Ap), alpha = cond(rz > 0 && pAp > 0, rz / pAp, kNaN<T>);
      r_ -= alpha * Ap;
      rr = dot_product(r_, r_);
      const Array<T> z = preconditioned(), next_rz = preconditioner_ ? dot_product(r_, z) : rr;
      x_ += alpha * p;
      p = z + next_rz / rz * p;
      rz = next_rz;
      steps_ += 1;
    };
    while_loop([&] { return rr > goal && steps_ < most_steps_; }, step, x_, r_, steps_, p, rz, rr);
    return rr;
  }

  const Operator<T> apply_, preconditioner_;
  const Array<T> b_;
  const std::int64_t most_steps_;
  Array<T> x_, r_;
  Arrayi64 steps_ = 0;
};

}  // namespace

template <class T>
Array<T> record_solution(const Operator<T>& apply, const Array<T>& b, const SolveOptions<T>& options,
                         Balance of_operators) {
  const Array<T> largest = max(abs(b));
  const Arrayi32 exponent = ilogb(cond(largest > 0 && isfinite(largest), largest, T{1}));
  RecordedIteration<T> iteration(scaled(apply, of_operators.matrix),
                                 scaled(options.preconditioner, of_operators.preconditioner), ldexp(b, -exponent),
                                 options.max_iterations);
  return ldexp(iteration.solve(options.tolerance), exponent + of_operators.matrix);
}

template Arrayf32 record_solution(const Operator<float>&, const Arrayf32&, const SolveOptions<float>&, Balance);
template Arrayf64 record_solution(const Operator<double>&, const Arrayf64&, const SolveOptions<double>&, Balance);

}  // namespace steep::detail
