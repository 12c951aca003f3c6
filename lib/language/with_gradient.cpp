// Records a function together with a user's pullback.
//
// The pullback is traced on stand-ins, and becomes the body of an OwnGradient. One that needs real arrays, as an inline
// kernel does, cannot be traced. It interrupts the tape instead; see staged_gradient.hpp.
#include <fmt/format.h>

#include <steep/detail/extension.hpp>
#include <steep/error.hpp>
#include <steep/gradient.hpp>

#include "core/passes/derivatives/activity.hpp"
#include "lib/language/compose.hpp"
#include "lib/language/derivative_depth.hpp"
#include "lib/trace/body.hpp"

namespace steep::detail {
namespace {

bool has_gradient(const Value& operand) { return is_real(operand.type()); }
bool has_cotangent(const Value& operand) { return has_gradient(operand) && operand.shape().size() != 0; }

std::vector<Value> those_with_cotangents(std::span<const Value> operands) {
  std::vector<Value> chosen;
  std::ranges::copy_if(operands, std::back_inserter(chosen), has_cotangent);
  return chosen;
}

/// Takes what a pullback gave, and gives a cotangent for each operand that has one.
std::vector<Value> checked_cotangents(const std::vector<Value>& given, std::span<const Value> operands) {
  const auto count = static_cast<std::size_t>(std::ranges::count_if(operands, has_gradient));
  if (given.size() != count && given.size() != operands.size()) {
    throw ArgumentError(
        fmt::format("with_gradient: the pullback must give a gradient for each floating-point operand, which makes {}, "
                    "but it gives {}",
                    count, given.size()));
  }
  std::vector<Value> cotangents;
  for (std::size_t k = 0, next = 0; k < operands.size(); ++k) {
    if (!has_gradient(operands[k])) continue;
    const Value& gradient = given[given.size() == count ? next++ : k];
    if (!has_gradient(gradient)) {
      throw ArgumentError(
          fmt::format("with_gradient: the pullback's gradient by operand {} is no floating-point array", k + 1));
    }
    if (gradient.shape() != operands[k].shape()) {
      throw ShapeError(fmt::format("with_gradient: the pullback gives the shape {} for operand {}, which has {}",
                                   to_string(gradient.shape()), k + 1, to_string(operands[k].shape())));
    }
    if (has_cotangent(operands[k])) cotangents.push_back(convert(gradient, operands[k].type()));
  }
  return cotangents;
}

/// Nothing if the pullback needs real arrays, or assigns to an array outside it.
std::optional<Captured> traced(const UserPullback& pullback, const Value& result, std::span<const Value> operands) {
  const bool could_run_later = Body::recording() == nullptr;
  const DerivativeDepth deeper(DerivativeDepth::kPullback);
  Body body("the pullback of with_gradient, within a loop", Body::Kind::Loop);
  std::vector<Value> parameters;
  const auto stand_in = [&](const Value& like) {
    return parameters.emplace_back(record_parameter(body.scope(), like.type(), like.shape()));
  };
  const Value weights = stand_in(result), own_result = stand_in(result);
  std::vector<Value> own_operands, outputs;
  for (const Value& operand : operands) own_operands.push_back(has_cotangent(operand) ? stand_in(operand) : operand);
  try {
    outputs = pullback(weights, own_result, own_operands);
    if (!body.assigned().empty())
      throw ArgumentError("with_gradient: within a loop, a pullback cannot assign to an array outside it");
  } catch (const ArgumentError&) {
    if (could_run_later) return {};
    throw;
  }
  body.keep_changes();
  outputs = checked_cotangents(outputs, operands);
  outputs.insert(outputs.begin(), own_result);
  return capture(parameters, outputs, [&](const Node& node) { return node.scope == body.scope(); });
}

Value as_opaque_call(const UserPullback& pullback, const Value& result, std::span<const Value> operands) {
  if (Tape::moves(result.node())) passes::throw_for_unseen_operand();
  Value own = [&] {
    const Tape::Pause pause;
    return duplicate(result);
  }();
  const auto pull_back = [pullback, own, all = std::vector(operands.begin(), operands.end())](const Value& weights) {
    return checked_cotangents(pullback(weights, own, all), all);
  };
  Tape::note_opaque_call(
      {own, those_with_cotangents(operands), pull_back},
      "with_gradient: a pullback that reads an array or runs an inline kernel serves only gradient and vjp, "
      "and not forward mode, a solver's operator or mpi::gradient");
  return own;
}

}  // namespace

bool is_differentiating() { return Tape::is_open(); }

Value call_with_pullback(const ArrayFunction& f, const UserPullback& pullback, std::span<const Value> operands) {
  const auto may_move = DerivativeDepth::needs_derivative_by;
  if (!DerivativeDepth::has_room()) return f(operands);
  std::vector<Value> held(operands.begin(), operands.end());
  for (Value& operand : held) operand = may_move(operand) ? stop_gradient(operand) : operand;
  Value result = f(held);
  if (result.shape().size() == 0 || (!may_move(result) && std::ranges::none_of(operands, may_move))) return result;

  std::optional<Captured> body = traced(pullback, result, operands);
  if (!body) return as_opaque_call(pullback, result, operands);
  std::vector<Value> all = those_with_cotangents(operands);
  const prim::OwnGradient own{static_cast<std::uint16_t>(all.size())};
  all.insert(all.begin(), {result, result});
  all.insert(all.end(), body->operands.begin(), body->operands.end());
  return record_with_body({own, Type{}}, all, std::move(body->body))[0];
}

}  // namespace steep::detail
