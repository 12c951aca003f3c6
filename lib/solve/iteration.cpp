// A step is three passes and one read: the product and its dot; r and its dots; x and the next direction.
#include "lib/solve/iteration.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <steep/elementwise.hpp>
#include <steep/runtime.hpp>
#include <utility>

#include "lib/solve/balance.hpp"

namespace steep::detail {
namespace {

/// Inner products that start within 2^-this and 2^this have room for all that a solve does to them: they fall with the
/// square of the residual, and move with the condition number.
template <class T>
constexpr int kSafeExponent = 3 * std::numeric_limits<T>::max_exponent / 8;

/// What to do if the first step's numbers are not safe.
enum class IfUnsafe { GiveUp, GoOn };

template <class T>
class Iteration {
  using Limits = std::numeric_limits<T>;

 public:
  Iteration(const Operator<T>& apply, const Space<T>& space, const Array<T>& b, const SolveOptions<T>& options,
            Balance balance, IfUnsafe if_unsafe)
      : apply_(scaled(apply, balance.matrix)),
        preconditioner_(scaled(options.preconditioner, balance.preconditioner)),
        inner_(space.inner),
        options_(options),
        b_(scaled(b, balance.load)),
        bb_(inner_(b_, b_).read_scalar()),
        x_exponent_(balance.load - balance.matrix),
        on_trial_(if_unsafe == IfUnsafe::GiveUp) {}

  /// Whether b's squares are far from overflow and underflow.
  bool has_safe_load() const { return std::isnormal(bb_) && std::abs(std::ilogb(bb_)) < Limits::max_exponent / 4; }

  /// Nothing if it gave up, which is before the caller has heard of any iteration.
  std::optional<Solution<T>> solve() {
    const Array<T> zero = Array<T>::full(b_.shape(), 0);
    if (bb_ == 0) return Solution<T>{zero, true, 0, 0, SolveStatus::Converged};
    x_ = options_.first_guess ? scaled(*options_.first_guess, x_exponent_) : zero;
    r_ = b_;
    double residual = options_.first_guess ? measure() : relative(bb_);

    // The residual that the steps update drifts from the true one. If only it has converged, they start again from
    // the true one, for as long as that halves it.
    SolveStatus status = std::isfinite(residual) ? SolveStatus::Converged : SolveStatus::NotFinite;
    for (bool first = true; status == SolveStatus::Converged && residual > options_.tolerance; first = false) {
      status = descend(residual, first ? options_.tolerance : options_.tolerance / 2);
      if (on_trial_) return {};
      const double before = std::exchange(residual, measure());
      if (!std::isfinite(residual)) status = SolveStatus::NotFinite;
      if (status == SolveStatus::Converged && !first && residual > before / 2) status = SolveStatus::Stagnated;
    }
    if (on_trial_ && !std::isfinite(residual)) return {};
    const bool converged = residual <= options_.tolerance;
    return Solution<T>{solution(), converged, iterations_, residual, converged ? SolveStatus::Converged : status};
  }

 private:
  Array<T> solution() const { return scaled(x_, -x_exponent_); }
  double relative(double square) const { return std::sqrt(square / bb_); }
  Array<T> preconditioned() const { return preconditioner_ ? preconditioner_(r_) : r_; }

  /// Replaces r with the true residual of x as the caller will get it.
  double measure() {
    r_ = b_ - apply_(scaled(solution(), x_exponent_));
    return relative(inner_(r_, r_).read_scalar());
  }

  /// Steps from x and r, whose residual is given, until the running residual reaches the goal.
  SolveStatus descend(double residual, double goal) {
    // Below this x no longer changes, and the dots head for an underflow that would look like a breakdown.
    goal = std::max<double>(goal, Limits::epsilon() / 16);
    // With each of these in memory of its own, the first step has the same kernels as the rest.
    r_ = Array<T>(duplicate(r_.handle()));
    p_ = Array<T>(duplicate(preconditioned().handle()));
    rz_ = inner_(r_, p_);
    eval(x_, r_, p_, rz_);
    double expected = 0;  // the next residual, if it falls as it last did
    while (iterations_ < options_.max_iterations) {
      const Array<T> last_rz = rz_, report = record_step();
      // The read computes the variables too, unless a preconditioner makes them heavy. Then their work is queued while
      // the device is still busy, unless this step looks like the last.
      if (expected > goal) fetch(report.handle(), {&x_.handle(), &r_.handle(), &p_.handle(), &rz_.handle()});
      const T rr = report.read_scalar();
      if (rr < 0 || !std::isfinite(rr)) {
        if (last_rz.read_scalar() <= 0) return SolveStatus::IndefinitePreconditioner;
        return pAp_.read_scalar() <= 0 ? SolveStatus::Indefinite : SolveStatus::NotFinite;
      }
      const double before = std::exchange(residual, relative(rr));
      expected = residual * (residual / before);
      if (residual > goal) eval(x_, r_, p_, rz_);
      on_trial_ = false;
      ++iterations_;
      if (options_.on_iteration) options_.on_iteration(iterations_, residual);
      if (residual <= goal) return SolveStatus::Converged;
    }
    return SolveStatus::IterationLimit;
  }

  /// Gives the squared residual, or -1 after a breakdown, or on trial if the step is not safe.
  /// The temporaries die before the step is evaluated, so that none is stored for their sake.
  Array<T> record_step() {
    const Array<T> rz = rz_, p = p_, Ap = apply_(p);
    pAp_ = inner_(p, Ap);
    const Array<T> alpha = rz / pAp_;
    r_ -= alpha * Ap;
    const Array<T> z = preconditioned(), rr = inner_(r_, r_);
    rz_ = preconditioner_ ? inner_(r_, z) : rr;
    p_ = z + rz_ / rz * p;
    const T most = on_trial_ ? std::ldexp(T{1}, kSafeExponent<T>) : Limits::infinity();
    const Array<T> report = cond(min(min(rz, pAp_), alpha) > 1 / most && max(max(rz, pAp_), alpha) < most, rr, -1);
    // A step that fails leaves x alone, so no copy of the old one is kept.
    x_ = cond(report >= 0 && report < Limits::infinity(), x_ + alpha * p, x_);
    return report;
  }

  const Operator<T> apply_, preconditioner_;
  const InnerProduct<T>& inner_;
  const SolveOptions<T>& options_;
  const Array<T> b_;
  const T bb_;
  const int x_exponent_;  ///< x is the caller's solution times two to this power
  bool on_trial_;         ///< until the first step has proved safe
  Array<T> x_, r_, p_, rz_, pAp_;
  std::size_t iterations_ = 0;
};

}  // namespace

// Most systems need no balancing, and pay nothing to find that out. Others are measured, and solved afresh.
template <class T>
Solution<T> iterate(const Operator<T>& apply, const Space<T>& space, const Array<T>& b,
                    const SolveOptions<T>& options) {
  std::optional<Solution<T>> solution;
  if (Iteration<T> plain(apply, space, b, options, {}, IfUnsafe::GiveUp); plain.has_safe_load()) {
    solution = plain.solve();
  } else {
    solution = Iteration<T>(apply, space, b, options, balance_of_load(space, b), IfUnsafe::GiveUp).solve();
  }
  if (solution) return *solution;
  const Balance balance = balance_of_system(space, apply, options.preconditioner, b);
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): this one never gives up.
  return *Iteration<T>(apply, space, b, options, balance, IfUnsafe::GoOn).solve();
}

template Solution<float> iterate(const Operator<float>&, const Space<float>&, const Arrayf32&,
                                 const SolveOptions<float>&);
template Solution<double> iterate(const Operator<double>&, const Space<double>&, const Arrayf64&,
                                  const SolveOptions<double>&);

}  // namespace steep::detail
