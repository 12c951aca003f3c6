// Differentiates random programs. Reverse mode must be the transpose of forward mode, which must match differences. A
// gradient must keep its bits on each engine, under a memory limit, and whatever its function evaluates.
#include <limits>
#include <map>
#include <optional>

#include "core/passes/passes.hpp"
#include "seeds.hpp"
#include "sweeps.hpp"
#include "tests/lib/language/gradient/agreement.hpp"
#include "time_loop.hpp"

namespace steep::fuzz {
namespace {

Arrayf64 random_vector(std::uint64_t seed, std::size_t size) {
  Dice dice(seed);
  std::vector<double> numbers(size);
  for (double& number : numbers) number = dice.unit() - 0.5;
  return make(size, numbers);
}

/// A function from a vector to a vector. The seed picks its generator, and whether it is itself a derivative.
class RandomFunction {
 public:
  explicit RandomFunction(std::uint64_t seed) : seed_(seed) {
    const UseEngine engine(Engine::Interpreter);
    std::size_t count = 0;
    const auto counted = [&](const Arrayf64& data) {
      count += data.size();
      return data;
    };
    inner_weights_ = random_vector(seed + 1, run({counted, false}).size());
    x = random_vector(seed + 2, count);
    direction = random_vector(seed + 3, count);
    weights = random_vector(seed + 4, of(x, false).size());
    if (is_second_order()) listing += is_gradient() ? "// Its vjp is the function.\n" : "// Its jvp is the function.\n";
  }

  test::ArrayFunction function(bool evaluates = false) {
    return [this, evaluates](const Arrayf64& at) { return of(at, evaluates); };
  }
  bool is_second_order() const { return seed_ % 5 == 4; }

  Arrayf64 x, direction, weights;
  std::string listing;

 private:
  bool is_gradient() const { return seed_ % 15 != 4; }

  Arrayf64 run(const Call& call) {
    std::string own;
    const int share = is_second_order() ? 2 : 1, in_a_body = most_statements_in_a_body() / share;
    const auto generated = [&] {
      if (seed_ % 4 < 2) return Program::run_smooth(seed_, std::max(1, most_statements() / 2 / share), call, own);
      if (seed_ % 4 == 2) return random_sweeps(seed_, in_a_body, call, own);
      const TimeLoops<double> loops(seed_, in_a_body);
      own = loops.listing();
      return loops.run(call);
    }();
    if (listing.empty()) listing = own;
    return generated;
  }

  Arrayf64 of(const Arrayf64& at, bool evaluates) {
    const auto first_order = [&](const Arrayf64& parameter) {
      Dice dice(seed_);
      std::size_t end = 0;
      const auto vary = [&](const Arrayf64& data) -> Arrayf64 {
        const std::size_t begin = std::exchange(end, end + data.size());
        if (begin > 0 && dice.percent(20)) return data;
        return data + reshape(parameter.slice(Axis::X, begin, end), data.shape());
      };
      return run({vary, evaluates});
    };
    if (!is_second_order()) return first_order(at);
    const auto curved = [&](const Arrayf64& parameter) { return sin(first_order(parameter)); };
    return is_gradient() ? vjp(curved, inner_weights_, at).by[0] : jvp(curved, at, cos(at)).by[0];
  }

  std::uint64_t seed_;
  Arrayf64 inner_weights_;
};

/// A dot product, and the size of its terms, against which its error counts.
struct Dot {
  Dot(const std::vector<double>& a, const std::vector<double>& b) {
    for (std::size_t k = 0; k < a.size(); ++k) {
      value += static_cast<long double>(a[k]) * b.at(k);
      scale = std::hypot(scale, a[k] * b[k]);
    }
  }
  long double value = 0;
  double scale = 0;
};

/// How many programs reached each kind of check.
using Tally = std::map<std::string, std::uint64_t>;

class GradientCheck {
 public:
  GradientCheck(std::uint64_t seed, Tally& tally) : seed_(seed), tally_(tally), f_(seed) {
    const UseEngine engine(Engine::Interpreter);
    // The reference must not share a mistake in a pass that only saves work.
    detail::passes::settings().optimises = false;
    expected_ = reading_of(backwards(false));
    detail::passes::settings().optimises = true;
    ++tally_["programs"];
  }

  void on_the_interpreter() {
    const UseEngine engine(Engine::Interpreter);
    if (const std::optional<Dot> slope = check_transpose()) check_differences(*slope);
    check_bits("with evals", true);
    check_limit(24, false);
    // With so few checkpoints, a nest of while_loops would be slow in second order.
    if (!f_.is_second_order()) check_limit(4, false);
  }

  void on_the_jit() {
    const UseEngine engine(Engine::Jit);
    check_transpose();
    check_limit(24, seed_ % 3 == 0);
  }

  testing::AssertionResult result() const {
    return problems_.empty() ? testing::AssertionSuccess()
                             : testing::AssertionFailure() << '\n'
                                                           << problems_ << f_.listing;
  }

 private:
  Derivatives<double> backwards(bool evaluates) { return vjp(f_.function(evaluates), f_.weights, f_.x); }

  static Reading reading_of(const Derivatives<double>& results) {
    eval(results.value, results.by[0]);
    Reading reading{};
    for (const Arrayf64& array : {results.by[0], results.value}) {
      for (const double element : array.to_vector()) reading.bits.push_back(detail::to_bits(element));
    }
    return reading;
  }

  void compare(const std::string& how, const Derivatives<double>& results) {
    const std::string found = difference<double>(expected_, reading_of(results));
    if (!found.empty())
      problems_ += fmt::format("The gradient of {} and then the value, {}: {}\n", f_.x.size(), how, found);
  }
  void check_bits(const std::string& how, bool evaluates) { compare(how, backwards(evaluates)); }

  /// The limit leaves room for the function's own arrays, and for a tape of so many parameters.
  void check_limit(std::size_t states, bool evaluates) {
    const std::size_t limit = sizeof(double) * (2 * f_.weights.size() + (2 + states) * f_.x.size());
    const test::MemoryLimit scope(limit);
    try {
      const Derivatives<double> results = backwards(evaluates);
      const std::string notes = notes_on(results.by[0]);
      compare(fmt::format("under a limit of {}", limit), results);
      ++tally_["runs under a limit"];
      if (notes.find("paths run in blocks") != std::string::npos) ++tally_["with blocks"];
      if (notes.find("at a time from") != std::string::npos) ++tally_["with checkpoints in a loop"];
      if (notes.find("stretches from") != std::string::npos) ++tally_["with checkpoints between stretches"];
    } catch (const OutOfMemory&) {
      ++tally_["out of memory"];
    }
  }

  static std::string notes_on(const Arrayf64& array) {
    const UseEngine engine(Engine::Interpreter);
    return explain(array);
  }

  /// Gives dot(weights, jvp(direction)), if that is finite.
  std::optional<Dot> check_transpose() {
    const Derivatives<double> results = backwards(false);
    compare("as it is", results);
    const Dot forward(f_.weights.to_vector(), jvp(f_.function(), f_.x, f_.direction).by[0].to_vector());
    const Dot backward(results.by[0].to_vector(), f_.direction.to_vector());
    if (!std::isfinite(forward.value) || !std::isfinite(backward.value)) return {};
    ++tally_["finite"];
    if (std::abs(forward.value - backward.value) > 1e-9 * (1e-3 + forward.scale + backward.scale))
      problems_ += fmt::format("Forward mode gives {}, and reverse mode {}\n", forward.value, backward.value);
    return forward;
  }

  /// A kink or a jump within a step sets the slopes on the two sides apart, and so does rounding. If they agree for two
  /// steps, and with each other, then the function is smooth there, and some step must give its slope.
  void check_differences(const Dot& slope) {
    const std::vector<double> weights = f_.weights.to_vector();
    const auto at = [&](double step) { return Dot(weights, f_.function()(f_.x + step * f_.direction).to_vector()); };
    const double tolerance = 1e-5 * (1e-2 + slope.scale);
    const Dot middle = at(0);
    std::optional<long double> earlier, settled;
    for (const double step : {1e-6, 1e-7, 1e-5, 1e-4, 1e-8}) {
      const long double left = (middle.value - at(-step).value) / step, right = (at(step).value - middle.value) / step;
      const long double central = (left + right) / 2;
      if (std::abs(central - slope.value) <= tolerance) {
        if (slope.scale > 1e-3) ++tally_["matched a difference that is not 0"];
        return;
      }
      const long double noise = std::min<long double>(tolerance, 1e-5 * (1e-2 + std::abs(central)));
      const double rounding = std::numeric_limits<double>::epsilon() * middle.scale / step;
      if (!(std::abs(right - left) + rounding <= noise)) continue;
      if (earlier && std::abs(central - *earlier) <= noise) settled = central;
      earlier = central;
    }
    if (settled) problems_ += fmt::format("Forward mode gives {}, and a difference {}\n", slope.value, *settled);
  }

  std::uint64_t seed_;
  Tally& tally_;
  RandomFunction f_;
  Reading expected_;
  std::string problems_;
};

Tally check_each_seed(std::uint64_t default_count, void (GradientCheck::*check)()) {
  Tally tally;
  expect_for_each_seed(default_count, [&](std::uint64_t seed) {
    try {
      GradientCheck gradient(seed, tally);
      (gradient.*check)();
      return gradient.result();
    } catch (const std::exception& error) {
      return testing::AssertionFailure() << "It throws: " << error.what();
    }
  });
  for (const auto& [what, count] : tally) fmt::print("{} {}\n", count, what);
  return tally;
}

TEST(RandomGradients, MatchForwardModeAndDifferencesAndKeepTheirBitsOnTheInterpreter) {
  Tally tally = check_each_seed(60, &GradientCheck::on_the_interpreter);
  // A few programs say nothing about the shares.
  if (tally["programs"] < 60) return;
  EXPECT_GE(tally["matched a difference that is not 0"], tally["programs"] * 3 / 4);
  EXPECT_GE(tally["with checkpoints in a loop"], tally["programs"] / 10);
  EXPECT_GE(tally["with checkpoints between stretches"], tally["programs"] / 10);
  EXPECT_GT(tally["with blocks"], 0U);
}

TEST(RandomGradients, MatchForwardModeAndKeepTheirBitsOnTheJit) {
  Tally tally = check_each_seed(3, &GradientCheck::on_the_jit);
  EXPECT_LE(tally["out of memory"], 1 + tally["programs"] / 3);
}

}  // namespace
}  // namespace steep::fuzz
