// Independent paths run in blocks, so that the memory of a gradient does not grow with their number.
#include "tests/lib/language/gradient/agreement.hpp"

namespace steep::test {
namespace {

using testing::HasSubstr;

// The last block is short, and its last chunk has one path.
constexpr std::size_t kPaths = 20 * 1024 + 1, kLimit = 3 << 20;

void expect_blocks(const ArrayFunction& f, const A& x) {
  const auto results = [&] {
    const auto [value, by] = gradient(f, x);
    return concat({value, reshape(by[0], x.size())}, X);
  };
  const std::vector<std::uint64_t> expected = bits_on(Engine::Interpreter, results);
  const MemoryLimit limit(kLimit);
  EXPECT_THAT(explain(results()), HasSubstr("paths run in blocks of"));
  EXPECT_EQ(bits_on(Engine::Interpreter, results), expected);
  shutdown();
  reset_stats();
  EXPECT_EQ(bits_on(Engine::Jit, results), expected);
  EXPECT_LE(stats().peak_device_bytes, kLimit);
  EXPECT_LE(stats().bytes_downloaded, 2 * (x.size() + 1) * sizeof(double));
}

/// Each step has its own volatility, which is summed over the paths in that step.
A average_price(const A& volatilities) {
  RNGf64 rng(5);
  A price = 1 + index_f64(0, kPaths) / kPaths, total = 0;
  const auto step = [&](const Arrayi64& k) {
    price *= exp(0.1 * volatilities[k] * rng_normal_make(rng, kPaths) - 0.01 * volatilities[0]);
    total += price;
  };
  for_range(0, 40, step, price, total);
  return total / 40;
}

TEST(Blocks, KeepTheBitsOfAMean) {
  expect_blocks([](const A& x) { return mean(max(0, average_price(x) - 1.4)); }, scattered_numbers(40));
}

TEST(Blocks, RunAgainIfThePathsNeedTheirOwnMean) {
  expect_blocks([](const A& x) { return pow(mean(average_price(x)) - 2, 2) + max(average_price(x)); },
                scattered_numbers(40));
}

TEST(Blocks, TakeRowsOfStateDrawsAndInputs) {
  const A start = scattered_numbers(kPaths), mixing = scattered_numbers({3, 3}, 2);
  const auto basket = [&](const A& rates) {
    RNGf64 rng(6);
    A state = start * rates, exposure = 0;
    for (int step = 0; step < 30; ++step) {
      const A shocks = matmul(mixing, rng_normal_make(rng, {kPaths, 3}));
      state *= exp(0.02 * shocks * shift(rates, Y, step % 2, Edge::Wrap) - 0.01 * cumsum(state, Y));
      exposure += mean(sum(state, Y));
    }
    return exposure;
  };
  expect_blocks(basket, scattered_numbers({1, 3}));
}

TEST(Blocks, TakeAWhileLoopAndGiveAGradientForEachPath) {
  const auto roots = [](const A& a) {
    A root = a + 3;
    while_loop([&] { return abs(root * root - a) > 1e-13; }, [&] { root = (root + a / root) / 2; }, root);
    return sum(root);
  };
  expect_blocks(roots, scattered_numbers(kPaths));
}

TEST(Blocks, AreNotUsedIfThePathsNeedEachOther) {
  const auto crowd = [](const A& pull) {
    A x = scattered_numbers(kPaths);
    for_range(0, 40, [&](auto) { x += pull * sin(mean(x) - x); }, x);
    return mean(x * x);
  };
  const MemoryLimit limit(kLimit);
  EXPECT_THAT(explain(gradient(crowd, A(0.1)).by[0]),
              testing::AllOf(HasSubstr("checkpoints"), Not(HasSubstr("blocks"))));
}

/// Its tape is over 1 GiB, from where a gather's gradient is added up block by block.
TEST(Blocks, AddUpTheGradientOfAGather) {
  constexpr std::size_t kMany = (1 << 21) + 5;
  const UseEngine jit(Engine::Jit);
  const auto walk = [&](const A& table) {
    A x = index_f64(0, kMany) / kMany;
    for_range(0, 70, [&](auto) { x += 0.01 * x * gather(table, cast<int>(x * 4), Edge::Clamp); }, x);
    return mean(x);
  };
  const A table = scattered_numbers(8), direction = scattered_numbers(8, 1);
  shutdown();
  reset_stats();
  const A slopes = gradient(walk, table).by[0];
  EXPECT_THAT(explain(slopes), HasSubstr("in blocks of 1048576"));
  EXPECT_NEAR(inner(slopes, direction), jvp(walk, table, direction).by[0].read_scalar(), 1e-12);
  EXPECT_LT(stats().peak_device_bytes, 700U << 20);
}

}  // namespace
}  // namespace steep::test
