// Records derivatives: the function becomes a body, which core/passes/differentiate.cpp later expands.
#include "lib/language/derivatives.hpp"

#include <fmt/format.h>

#include <atomic>
#include <steep/error.hpp>
#include <steep/gradient.hpp>

#include "core/passes/derivatives/activity.hpp"
#include "core/support/log.hpp"
#include "lib/language/compose.hpp"
#include "lib/language/staged_gradient.hpp"
#include "lib/trace/tape.hpp"

namespace steep::detail {
namespace {

using Mode = prim::Derivatives::Mode;

bool is_empty(const Value& array) { return array.shape().size() == 0; }

/// Calls the user's function once, on a tape. Its caller can then check the result's shape, before it asks for
/// `record`.
class TapedCall {
 public:
  TapedCall(const Differentiable& f, std::span<const Value> parameters, Mode mode)
      : parameters_(parameters), mode_(mode) {
    Tape tape(parameters);
    operands_ = tape.arrays();
    value_ = f(tape.parameters());
    if (is_empty(value_)) return;
    if (mode == Mode::Reverse) opaque_calls_ = tape.take_opaque_calls();
    std::vector<Value> results{value_};
    for (const OpaqueCall& each : opaque_calls_)
      results.insert(results.end(), each.operands.begin(), each.operands.end());
    history_ = tape.history_of(results);
    passes::require_derivatives(history_.body.program, {std::vector(operands_.size(), true), {true}});
  }

  const Shape& shape() const { return value_.shape(); }

  /// Gives the value, and then its derivatives. `seed` is the direction or the weights, if the mode has one.
  std::vector<Value> record(const Value* seed = nullptr) && {
    std::vector<Value> results{value_};
    const auto count = static_cast<std::uint16_t>(operands_.size());
    const bool has_work = count > 0 && !is_empty(value_) && (seed == nullptr || !is_empty(*seed));
    if (has_work && seed != nullptr && !opaque_calls_.empty()) {
      for (const Value& gradient : staged_gradient(history_, operands_, opaque_calls_, *seed))
        results.push_back(with_faults_of(gradient, value_));
    } else if (has_work) {
      operands_.insert(operands_.end(), history_.operands.begin(), history_.operands.end());
      if (seed != nullptr) operands_.push_back(*seed);
      results = record_with_body({prim::Derivatives{count, mode_}, Type{}}, operands_, std::move(history_.body));
    }
    insert_zeros(results);
    return results;
  }

 private:
  /// Adds the derivatives that were not recorded: those by empty parameters, or all of them if there was no work.
  void insert_zeros(std::vector<Value>& results) const {
    const bool are_all_zero = results.size() == 1;
    for (std::size_t k = 0; k < parameters_.size(); ++k) {
      if (!are_all_zero && !is_empty(parameters_[k])) continue;
      const Value zero = full(value_.type(), mode_ == Mode::Reverse ? parameters_[k].shape() : shape(), 0);
      results.insert(results.begin() + static_cast<std::ptrdiff_t>(k) + 1, with_faults_of(zero, value_));
    }
  }

  std::span<const Value> parameters_;
  Mode mode_;
  std::vector<Value> operands_;  // of the Derivatives: at first, the parameters that are not empty
  std::vector<OpaqueCall> opaque_calls_;
  Value value_{Type{}};
  Captured history_;
};

}  // namespace

void require_no_tangents(const Value& array) {
  if (!Tape::moves(array.node())) return;
  throw ArgumentError(
      "derivatives: an array that depends on a parameter goes to an inline kernel or to other OpenCL code, which "
      "cannot be differentiated; give that step a pullback by with_gradient, or write it with arrays or parallel_for");
}

void note_rounding(std::string_view what) {
  const std::string note = fmt::format(
      "derivatives: {} is f64, and is rounded to f32, the type of the first parameter; make that f64 to keep all "
      "digits",
      what);
  static std::atomic_flag warned;
  if (warned.test_and_set()) {
    log(Topic::Schedule, "{}", note);
  } else {
    warn(note);
  }
}

std::vector<Value> differentiate(const Differentiable& f, std::span<const Value> parameters) {
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    if (parameters[k].shape().size() == 1) continue;
    throw ShapeError(fmt::format("derivatives: parameter {} has the shape {}, but each must have one element", k + 1,
                                 to_string(parameters[k].shape())));
  }
  return TapedCall(f, parameters, Mode::ByEach).record();
}

std::vector<Value> gradient(const Differentiable& f, std::span<const Value> parameters) {
  TapedCall call(f, parameters, Mode::Reverse);
  if (call.shape().size() != 1) {
    throw ShapeError(
        fmt::format("gradient: the function gives the shape {}, but must give one number; sum it, or use vjp",
                    to_string(call.shape())));
  }
  const Value one = full(parameters[0].type(), {}, 1);
  return std::move(call).record(&one);
}

void check_weights(const Shape& weights, const Shape& result) {
  if (can_broadcast(weights, result)) return;
  throw ShapeError(fmt::format("vjp: the weights have the shape {}, but the function gives {}", to_string(weights),
                               to_string(result)));
}

std::vector<Value> vjp(const Differentiable& f, const Value& weights, std::span<const Value> parameters) {
  TapedCall call(f, parameters, Mode::Reverse);
  check_weights(weights.shape(), call.shape());
  return std::move(call).record(&weights);
}

void check_direction(const Shape& direction, const Shape& parameter) {
  if (direction == parameter) return;
  throw ShapeError(fmt::format("jvp: the direction has the shape {}, but the parameter has {}", to_string(direction),
                               to_string(parameter)));
}

std::vector<Value> jvp(const Differentiable& f, const Value& x, const Value& direction) {
  check_direction(direction.shape(), x.shape());
  return TapedCall(f, {&x, 1}, Mode::Along).record(&direction);
}

Value stop_gradient(const Value& array) {
  return Tape::is_open() && is_real(array.type()) ? exactly(fn::stop_gradient, array) : array;
}

}  // namespace steep::detail
