// The conjugate gradient iteration. A step is three sweeps: the product and its dot; r and its dots; x and the next
// direction. It ends with one number, its report, which either a while_loop or the host tests.
#include "lib/solve/iteration.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <steep/elementwise.hpp>
#include <steep/loops.hpp>
#include <steep/rearrange.hpp>
#include <steep/runtime.hpp>
#include <type_traits>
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

/// A step reports its squared residual. If it fails, it reports this negative number for the cause instead.
template <class T>
constexpr T report_of(SolveStatus cause) {
  return -static_cast<T>(static_cast<int>(cause));
}

template <class T>
SolveStatus cause_of(T report) {
  return static_cast<SolveStatus>(static_cast<int>(-report));
}

/// A while_loop counts its steps in T, so that one read brings them with its other numbers. A float holds every whole
/// number up to this, and a longer descent takes several loops.
constexpr std::size_t kMostStepsInALoop = std::size_t{1} << 24;

template <class T>
class Iteration {
  using Limits = std::numeric_limits<T>;

 public:
  Iteration(const Operator<T>& apply, const Space<T>& space, const Array<T>& b, const SolveOptions<T>& options,
            TestOn test_on, Balance balance, IfUnsafe if_unsafe)
      : apply_(scaled(apply, balance.matrix)),
        preconditioner_(scaled(options.preconditioner, balance.preconditioner)),
        inner_(space.inner),
        options_(options),
        test_on_(test_on),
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
    measured_rr_ = bb_;
    if (options_.first_guess) measure();
    double residual = relative(measured_rr_);

    // The residual that the steps update drifts from the true one. If only it has converged, they start again from
    // the true one, for as long as that halves it.
    SolveStatus status = std::isfinite(residual) ? SolveStatus::Converged : SolveStatus::NotFinite;
    for (bool first = true; status == SolveStatus::Converged && residual > options_.tolerance; first = false) {
      status = descend(first ? options_.tolerance : options_.tolerance / 2);
      if (on_trial_) return {};
      const double before = std::exchange(residual, relative(measured_rr_));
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

  /// Of x as the caller will get it.
  Array<T> true_residual() const { return b_ - apply_(scaled(solution(), x_exponent_)); }

  /// Replaces r with the true residual.
  void measure() {
    r_ = true_residual();
    measured_rr_ = inner_(r_, r_).read_scalar();
  }

  /// The largest squared residual that meets a goal. Comparing with it decides exactly as `relative` does, and needs no
  /// double on the device. The bits of positive numbers are in their order, so it bisects those.
  T largest_square_within(double goal) const {
    using Bits = std::conditional_t<std::is_same_v<T, float>, std::uint32_t, std::uint64_t>;
    Bits within = 0, beyond = std::bit_cast<Bits>(Limits::infinity());
    while (beyond - within > 1) {
      const Bits middle = within + (beyond - within) / 2;
      if (relative(std::bit_cast<T>(middle)) <= goal) {
        within = middle;
      } else {
        beyond = middle;
      }
    }
    return std::bit_cast<T>(within);
  }

  /// Steps from x and its true residual, until the running residual reaches the goal. Unless it gives up, it ends with
  /// the true residual measured again.
  SolveStatus descend(double goal) {
    // Below this x no longer changes, and the dots head for an underflow that would look like a breakdown.
    goal = std::max<double>(goal, Limits::epsilon() / 16);
    p_ = preconditioned();
    if (takes_while_loop()) {
      rz_ = preconditioner_ ? inner_(r_, p_) : Array<T>(measured_rr_);
      return descend_on_device(goal);
    }
    const std::optional<SolveStatus> status = descend_on_host(goal);
    if (!status) return descend_on_device(goal);
    if (!on_trial_) measure();
    return *status;
  }

  /// The scheduler cannot tell how long a while_loop will run, and would start OpenCL for a small system. So the host
  /// takes the steps until one of them has done that.
  bool takes_while_loop() const { return test_on_ == TestOn::Device && !jit_may_start(); }

  /// One evaluation and one read serve for all the steps, and for the true residual after them.
  SolveStatus descend_on_device(double goal) {
    const T enough = largest_square_within(goal);
    while (iterations_ < options_.max_iterations) {
      const auto most_steps = static_cast<T>(std::min(options_.max_iterations - iterations_, kMostStepsInALoop));
      const T steps_on_trial = on_trial_ ? 1 : 0;
      Array<T> report = Limits::infinity(), steps = 0;
      const auto step = [&] {
        report = record_step(steps < steps_on_trial);
        steps += 1;
      };
      while_loop([&] { return report > enough && steps < most_steps; }, step, x_, r_, p_, rz_, report, steps);

      const Array<T> residual = true_residual();
      std::array<T, 3> numbers{};
      concat({report, steps, inner_(residual, residual)}, Axis::X).read(numbers);
      const auto [last_report, steps_taken, true_rr] = numbers;
      const bool failed = last_report < 0;
      iterations_ += static_cast<std::size_t>(steps_taken) - (failed ? 1 : 0);
      if (iterations_ > 0) on_trial_ = false;
      if (last_report > enough && iterations_ < options_.max_iterations) continue;

      r_ = residual;
      measured_rr_ = true_rr;
      if (failed) return cause_of(last_report);
      if (last_report <= enough) return SolveStatus::Converged;
    }
    return SolveStatus::IterationLimit;
  }

  /// Calls the operators, and reads the report, in each step. Nothing if a while_loop is to take the others.
  std::optional<SolveStatus> descend_on_host(double goal) {
    // With each of these in memory of its own, the first step has the same kernels as the rest.
    r_ = Array<T>(duplicate(r_.handle()));
    p_ = Array<T>(duplicate(p_.handle()));
    rz_ = inner_(r_, p_);
    eval(x_, r_, p_, rz_);
    double residual = relative(measured_rr_);
    double expected = 0;  // the next residual, if it falls as it last did
    while (iterations_ < options_.max_iterations) {
      if (takes_while_loop()) return {};
      const Array<T> report = record_step(Mask(on_trial_));
      // The read computes the variables too, unless a preconditioner makes them heavy. Then their work is queued while
      // the device is still busy, unless this step looks like the last.
      if (expected > goal) fetch(report.handle(), {&x_.handle(), &r_.handle(), &p_.handle(), &rz_.handle()});
      const T rr = report.read_scalar();
      if (rr < 0) return cause_of(rr);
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

  /// Gives the step's report, which is finite. On trial, a step also fails if its numbers are not safe.
  /// The temporaries die before the step is evaluated, so that none is stored for their sake.
  Array<T> record_step(const Mask& on_trial) {
    const Array<T> rz = rz_, p = p_, Ap = apply_(p), pAp = inner_(p, Ap), alpha = rz / pAp;
    r_ -= alpha * Ap;
    const Array<T> z = preconditioned(), rr = inner_(r_, r_);
    rz_ = preconditioner_ ? inner_(r_, z) : rr;
    p_ = z + rz_ / rz * p;

    const T safe = std::ldexp(T{1}, kSafeExponent<T>), infinity = Limits::infinity();
    const Array<T> least = cond(on_trial, 1 / safe, T{0}), most = cond(on_trial, safe, infinity);
    const Mask succeeds = min(min(rz, pAp), alpha) > least && max(max(rz, pAp), alpha) < most && rr < infinity;
    // A step that fails leaves x alone, so no copy of the old one is kept.
    x_ = cond(succeeds, x_ + alpha * p, x_);
    const Array<T> failure =
        cond(rz <= 0, report_of<T>(SolveStatus::IndefinitePreconditioner),
             cond(pAp <= 0, report_of<T>(SolveStatus::Indefinite), report_of<T>(SolveStatus::NotFinite)));
    return cond(succeeds, rr, failure);
  }

  const Operator<T> apply_, preconditioner_;
  const InnerProduct<T>& inner_;
  const SolveOptions<T>& options_;
  const TestOn test_on_;
  const Array<T> b_;
  const T bb_;
  const int x_exponent_;  ///< x is the caller's solution times two to this power
  bool on_trial_;         ///< until the first step has proved safe
  Array<T> x_, r_, p_, rz_;
  T measured_rr_ = 0;  ///< the true residual's square, at the start or the end of a descent
  std::size_t iterations_ = 0;
};

}  // namespace

// Most systems need no balancing, and pay nothing to find that out. Others are measured, and solved afresh.
template <class T>
Solution<T> iterate(const Operator<T>& apply, const Space<T>& space, const Array<T>& b, const SolveOptions<T>& options,
                    TestOn test_on) {
  std::optional<Solution<T>> solution;
  if (Iteration<T> plain(apply, space, b, options, test_on, {}, IfUnsafe::GiveUp); plain.has_safe_load()) {
    solution = plain.solve();
  } else {
    solution = Iteration<T>(apply, space, b, options, test_on, balance_of_load(space, b), IfUnsafe::GiveUp).solve();
  }
  if (solution) return *solution;
  const Balance balance = balance_of_system(space, apply, options.preconditioner, b);
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): this one never gives up.
  return *Iteration<T>(apply, space, b, options, test_on, balance, IfUnsafe::GoOn).solve();
}

template Solution<float> iterate(const Operator<float>&, const Space<float>&, const Arrayf32&,
                                 const SolveOptions<float>&, TestOn);
template Solution<double> iterate(const Operator<double>&, const Space<double>&, const Arrayf64&,
                                  const SolveOptions<double>&, TestOn);

}  // namespace steep::detail
