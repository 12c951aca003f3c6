// Records a call of a user's function, and within a derivative its slopes too.
#include <fmt/format.h>

#include <steep/detail/extension.hpp>
#include <steep/error.hpp>

#include "lib/language/compose.hpp"
#include "lib/language/derivative_depth.hpp"

namespace steep::detail {
namespace {

Value with_slopes(const Value& result, std::string_view name, std::span<const Value> operands,
                  std::span<const ArrayFunction> slopes) {
  std::optional<Value> moving;
  for (std::size_t k = 0; k < slopes.size(); ++k) {
    if (!DerivativeDepth::needs_derivative_by(operands[k])) continue;
    const DerivativeDepth deeper(DerivativeDepth::kSlope);
    const Value slope = slopes[k](operands);
    if (!broadcasts_to(slope.shape(), result.shape())) {
      throw ShapeError(fmt::format("define_function: slope {} of {} has the shape {}, but the result has {}", k + 1,
                                   name, to_string(slope.shape()), to_string(result.shape())));
    }
    const Value so_far = moving ? *moving : exactly(fn::stop_gradient, result);
    moving = apply_exact(fn::with_slope, result.type(), {so_far, operands[k], slope});
  }
  return moving.value_or(result);
}

}  // namespace

std::uint32_t define(FunctionDefinition function) { return add_user_function(std::move(function)); }

Value call_defined(std::uint32_t function, std::span<const Value> operands, std::span<const ArrayFunction> slopes) {
  const prim::UserCall call{function};
  const UserSource& source = call.source();
  Shape shape;
  std::vector<const Value*> addresses;
  for (const Value& operand : operands) {
    shape = broadcast(source.name, shape, operand.shape());
    addresses.push_back(&operand);
  }
  const Operation op(call, source.result);
  Value result = record(op, shape, addresses, Writer::User);
  // A rule may have put something else in its place, and an empty result is stored at once.
  if (result.node().op != op || !is_real(source.result)) return result;
  return with_slopes(result, source.name, operands, slopes);
}

}  // namespace steep::detail
