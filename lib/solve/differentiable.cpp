// The iterations run with the tapes paused. What the tapes get instead is one Solve, whose body applies the matrix to
// any vector and solves for it. A user's operator may read or evaluate, which a loop's body may not. So it is called on
// a tape of its own, and that is played in the loop.
#include "lib/solve/differentiable.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <steep/steep.hpp>

#include "core/ir/primitives.hpp"
#include "core/support/log.hpp"
#include "lib/solve/recorded.hpp"
#include "lib/trace/play.hpp"
#include "lib/trace/record.hpp"
#include "lib/trace/tape.hpp"

namespace steep::detail {
namespace {

/// Elements from 1 to 2 with no pattern, which no operator is likely to treat specially.
template <class T>
Array<T> probe_like(const Array<T>& b) {
  RNG<T> rng(1);
  return rng_uniform_make(rng, b.shape(), 1.0, 2.0);
}

/// An operator that only records, and gives what another does. It is empty if the other's work is not all on a tape, as
/// when it multiplies on the host. That shows in the result for the probe, since the tape is made with another vector.
template <class T>
Operator<T> recording_only(const Operator<T>& apply, const Array<T>& probe, const Array<T>& result_for_probe) {
  const auto captured = [&] {
    Tape tape(std::array{full(type_of<T>, probe.shape(), 1)});
    const Array<T> result = apply(Array<T>(tape.parameters()[0]));
    return std::make_shared<const Captured>(tape.history_of({&result.handle(), 1}));
  }();
  Operator<T> played = [captured](const Array<T>& v) { return Array<T>(play(*captured, {v.handle()})[0]); };
  // Math::Fast, or a solve within the operator, may round the two differently.
  const Mask is_finite = isfinite(result_for_probe);
  const Array<T> allowed = max(cond(is_finite, abs(result_for_probe), T{0})) / 1024;
  const Mask is_same = all_of(abs(played(probe) - result_for_probe) <= allowed || !is_finite);
  return is_same.read_scalar() ? played : Operator<T>();
}

/// A preconditioner changes only the number of steps, so one that cannot be recorded is left out.
template <class T>
Operator<T> recorded_preconditioner(const Operator<T>& preconditioner, const Array<T>& probe) {
  if (!preconditioner) return {};
  const Array<T> result = preconditioner(probe);
  std::string cause = "its result does not follow from its argument by array operations alone";
  try {
    if (Operator<T> recorded = recording_only(preconditioner, probe, result)) return recorded;
  } catch (const ArgumentError& refusal) {
    cause = refusal.what();
  }
  log(Topic::Schedule, "conjugate_gradient: its derivatives solve without the preconditioner: {}", cause);
  return {};
}

/// Most operators are near enough to 1 already, and then no step pays for scaling.
template <class T>
Balance needed_balance(const Space<T>& space, const Operator<T>& apply, const Operator<T>& preconditioner,
                       const Array<T>& probe) {
  const Balance balance = balance_of_system(space, apply, preconditioner, probe);
  const int farthest = std::max(std::abs(balance.matrix), std::abs(balance.preconditioner));
  return farthest < std::numeric_limits<T>::max_exponent / 8 ? Balance{} : balance;
}

template <class T>
bool has_derivatives(const Solution<T>& solution) {
  return solution.converged ||
         (solution.status == SolveStatus::Stagnated && solution.residual <= kLargestStagnantResidual);
}

template <class T>
Captured body_of_solve(const Operator<T>& apply, const Space<T>& space, const Array<T>& probe, SolveOptions<T> options,
                       const Solution<T>& solution) {
  options.preconditioner = recorded_preconditioner(options.preconditioner, probe);
  const Balance balance = needed_balance(space, apply, options.preconditioner, probe);
  Tape tape(std::array{solution.x.handle(), solution.x.handle()});
  const Array<T> v(tape.parameters()[prim::Solve::kLoad]), product = apply(v);
  const Array<T> solved = has_derivatives(solution) ? record_solution(apply, v, options, balance)
                                                    : cond(all_of(v == 0), v, std::numeric_limits<T>::quiet_NaN());
  return tape.history_of(std::array{product.handle(), solved.handle()});
}

}  // namespace

template <class T>
Solution<T> iterate_on_tape(const Operator<T>& apply, const Space<T>& space, const Array<T>& b,
                            const SolveOptions<T>& options, TestOn test_on) {
  // This call comes first, so that the tapes see whatever an operator computes once and keeps.
  const Array<T> probe = probe_like(b), product = apply(probe);
  const bool moves = Tape::moves(b.handle().node()) || Tape::moves(product.handle().node());
  Solution<T> solution;
  Captured body;
  {
    const Tape::Pause pause;
    solution = iterate(apply, space, b, options, test_on);
    if (!moves) {
      // It may be the first guess itself, which has no derivative.
      solution.x = Array<T>(duplicate(solution.x.handle()));
      return solution;
    }
    const Operator<T> recorded = recording_only(apply, probe, product);
    if (!recorded) {
      throw ArgumentError(
          "conjugate_gradient: it cannot be differentiated, because the operator's result does not follow from its "
          "argument by array operations alone; what the operator reads to the host counts as a constant");
    }
    body = body_of_solve(recorded, space, probe, options, solution);
  }
  body.operands.insert(body.operands.begin(), {b.handle(), solution.x.handle()});
  const Operation solve(prim::Solve{.is_solved = true}, Type{});
  solution.x = Array<T>(record_with_body(solve, body.operands, std::move(body.body))[0]);
  return solution;
}

template Solution<float> iterate_on_tape(const Operator<float>&, const Space<float>&, const Arrayf32&,
                                         const SolveOptions<float>&, TestOn);
template Solution<double> iterate_on_tape(const Operator<double>&, const Space<double>&, const Arrayf64&,
                                          const SolveOptions<double>&, TestOn);

}  // namespace steep::detail
