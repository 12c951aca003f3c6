// Generates what a program has in place of other things if it is to be differentiated.
#include <steep/extend.hpp>

#include "program.hpp"

namespace steep::fuzz {
namespace {

struct SmoothFunction {
  const char* source;
  Arrayf64 (*apply)(const Arrayf64& a, const Arrayf64& b);
};

Arrayf64 own_product(const Arrayf64& a, const Arrayf64& b) {
  static const auto product = define_function<double(double, double)>(
      "own_product", "return a * b;", std::multiplies(), [](const Arrayf64&, const Arrayf64& y) { return y; },
      [](const Arrayf64& x, const Arrayf64&) { return x; });
  return product(a, b);
}

Arrayf64 tanh_with_pullback(const Arrayf64& a) {
  return with_gradient(
      [](const Arrayf64& x) { return tanh(x); },
      [](const Arrayf64& weights, const Arrayf64& y, const Arrayf64&) { return weights * (1 - y * y); })(a);
}

#define STEEP_SMOOTH(...) \
  {#__VA_ARGS__, [](const Arrayf64& a, [[maybe_unused]] const Arrayf64& b) -> Arrayf64 { return __VA_ARGS__; }}

// Each is finite for all operands, and has at most a few kinks and jumps.
// clang-format off
const SmoothFunction kSmoothFunctions[] = {
    STEEP_SMOOTH(a + b), STEEP_SMOOTH(a - b), STEEP_SMOOTH(a * b), STEEP_SMOOTH(-a), STEEP_SMOOTH(0.3 * a + 0.1),
    STEEP_SMOOTH(sin(a)), STEEP_SMOOTH(tanh(a) * b), STEEP_SMOOTH(a / (2 + cos(b))), STEEP_SMOOTH(exp(-a * a)),
    STEEP_SMOOTH(log(1 + a * a)), STEEP_SMOOTH(sqrt(1 + a * a + b * b)), STEEP_SMOOTH(fma(a, erf(b), b)),
    STEEP_SMOOTH(max(a, b + 0.01)), STEEP_SMOOTH(clamp(a, -0.77, 1.23)), STEEP_SMOOTH(abs(a - 0.123)),
    STEEP_SMOOTH(mix(a, b, sin(a))), STEEP_SMOOTH(atan2(a, 1 + b * b)), STEEP_SMOOTH(pow(2 + sin(a), cos(b))),
    STEEP_SMOOTH(sigmoid(a) * softplus(b)), STEEP_SMOOTH(own_product(sin(a), b)), STEEP_SMOOTH(tanh_with_pullback(a)),
    STEEP_SMOOTH(a + floor(b + 0.123) / 4), STEEP_SMOOTH(cond(a > 0.123, a, 0.5 * b))};
// clang-format on

}  // namespace

Arrayf64 Program::run_smooth(std::uint64_t seed, int most_statements, const Call& call, std::string& listing) {
  Program program(seed, false);
  program.call_ = &call;
  program.type_ = Type::F64;
  program.bad_indices_ = false;
  program.has_paths_ = seed % 8 == 1;
  program.shape_ = program.smooth_shape();
  program.most_elements_ = 4 * program.shape_.size() + 100;

  Dice& dice = program.dice_;
  // Elementwise loops gather from the first variable.
  if (program.has_paths_) program.declare(program.parameter({1, program.shape_.height}));
  program.declare(program.parameter(program.shape_));
  program.declare(program.parameter(program.thinned(program.thinned(program.shape_))));
  for (int left = dice.between(1, program.has_paths_ ? std::min(most_statements, 3) : most_statements); left > 0;
       --left) {
    const std::size_t roll = dice.below(program.has_paths_ ? 32 : 100);
    if (roll < 12) {
      program.host_loop();
    } else if (roll < 24) {
      program.kernel_loop();
    } else {
      program.statement();
    }
  }

  // If the later variables hold all that is used of the others, less of the program is active.
  std::vector<Arrayf64> results;
  const std::size_t form = dice.below(4);
  for (const Term& term : program.variables_) {
    if (&term != &program.variables_.back() && dice.percent(30)) continue;
    const Arrayf64& array = term.as<double>();
    results.push_back(form == 0 ? sum(sin(array), Axis::X) : array);
    program.list(fmt::format("// {} is a result{}.", term.source, form == 0 ? ", as sum(sin(it), Axis::X)" : ""));
  }
  listing = program.listing_;
  return flattened(results);
}

Shape Program::smooth_shape() {
  if (has_paths_) return {dice_.one_of({1025, 1030, 2048, 2100}), dice_.one_of({1, 1, 2})};
  Shape shape = dice_.one_of({1, 2, 5, 8, 17, 33});
  for (const Axis axis : {Axis::Y, Axis::Z, Axis::Batch}) {
    if (dice_.percent(axis == Axis::Y ? 60 : 20)) shape[axis] = dice_.one_of({2U, 3U, axis == Axis::Y ? 9U : 5U});
  }
  return shape;
}

Term Program::parameter(const Shape& shape) {
  return {call_->vary(host_data(Type::F64, shape).as<double>() / 2), fmt::format("vary({})", text(shape))};
}

Term Program::smooth_function(const Term& a) {
  const Term b = partner(a.shape());
  const SmoothFunction& function = dice_.one_of(kSmoothFunctions);
  return {function.apply(a.as<double>(), b.as<double>()),
          fmt::format("({} with a = {}, b = {})", function.source, a.source, b.source)};
}

Term Program::stepped(const Term& carried, const Term& change) {
  if (passes_ <= 3) return change;
  const Arrayf64 &before = carried.as<double>(), &by = change.as<double>();
  // A carry that forgets its past gets its derivative from the last passes alone.
  if (dice_.percent(15)) return {0.25 * sin(by), fmt::format("0.25 * sin({})", change.source)};
  return {before + sin(by) / static_cast<double>(passes_),
          fmt::format("{} + sin({}) / {}", carried.source, change.source, passes_)};
}

}  // namespace steep::fuzz
