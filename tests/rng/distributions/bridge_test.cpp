// The Brownian bridge, against the textbook's construction of a path from its end and its midpoints.
#include <deque>
#include <steep/distributions.hpp>
#include <steep/gradient.hpp>

#include "in_tiles.hpp"
#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

/// Each point has the mean and the variance that its two known neighbours leave it.
std::vector<double> increments_of_path(const std::vector<double>& normals) {
  const std::size_t steps = normals.size();
  std::vector<double> path(steps + 1);
  path[steps] = std::sqrt(steps) * normals[0];
  std::deque<std::pair<std::size_t, std::size_t>> gaps{{0, steps}};
  for (std::size_t used = 1; used < steps; gaps.pop_front()) {
    const auto [left, right] = gaps.front();
    if (right - left == 1) continue;
    const std::size_t middle = (left + right) / 2;
    const auto before = static_cast<double>(middle - left), after = static_cast<double>(right - middle);
    path[middle] = (after * path[left] + before * path[right]) / (before + after) +
                   std::sqrt(before * after / (before + after)) * normals[used++];
    gaps.insert(gaps.end(), {{left, middle}, {middle, right}});
  }
  std::vector<double> increments(steps);
  for (std::size_t step = 0; step < steps; ++step) increments[step] = path[step + 1] - path[step];
  return increments;
}

auto are_near(const std::vector<double>& expected) { return testing::Pointwise(testing::DoubleNear(1e-11), expected); }

TEST(BrownianBridge, FillsInMidpointsForAnyLength) {
  const UseEngine engine(Engine::Interpreter);
  std::vector<std::size_t> lengths{255, 256, 257, 1000, 10'007};
  for (std::size_t steps = 1; steps <= 40; ++steps) lengths.push_back(steps);
  for (const std::size_t steps : lengths) {
    const Arrayf64 normals = jumbled_array<double>(steps);
    EXPECT_THAT(brownian_bridge(normals, Axis::X).to_vector(), are_near(increments_of_path(normals.to_vector())))
        << steps;
  }
}

TEST(BrownianBridge, IsOrthogonalSoItsGradientUndoesIt) {
  const UseEngine engine(Engine::Interpreter);
  const auto bridge = [](const Arrayf64& z) { return brownian_bridge(z, Axis::Y); };
  const Arrayf64 normals = jumbled_array<double>({3, 21}), increments = bridge(normals), elsewhere = normals * normals;
  EXPECT_THAT(vjp(bridge, increments, elsewhere).by[0].to_vector(), are_near(normals.to_vector()));
  EXPECT_THAT(jvp(bridge, elsewhere, normals).by[0].to_vector(), are_near(increments.to_vector()));
}

TEST(BrownianBridge, RunsAlongAnyAxis) {
  const UseEngine engine(Engine::Interpreter);
  const Shape shape{5, 3, 6, 7};
  const Arrayf64 normals = jumbled_array<double>(shape);
  for (const Axis axis : {Axis::X, Axis::Y, Axis::Z, Axis::Batch}) {
    const auto line_of = [&](Arrayf64 array) {
      for (const Axis other : {Axis::X, Axis::Y, Axis::Z, Axis::Batch}) {
        if (other != axis) array = array.slice(other, 2, 3);
      }
      return array.to_vector();
    };
    const Arrayf64 increments = brownian_bridge(normals, axis);
    EXPECT_EQ(increments.shape(), shape);
    EXPECT_THAT(line_of(increments), are_near(increments_of_path(line_of(normals))));
  }
  EXPECT_EQ(brownian_bridge(zeros_f32(0, 4), Axis::X).shape(), Shape(0, 4));
  EXPECT_EQ(brownian_bridge(zeros_f32(0, 4), Axis::Y).shape(), Shape(0, 4));
}

TEST(BrownianBridge, KeepsAnInfiniteNormalToItsOwnSteps) {
  const UseEngine engine(Engine::Interpreter);
  expect_all(is(brownian_bridge(make({0.0F, 0.0F, 0.0F, 0.0F, kInf}), Axis::X), {0, 0, 0, kInf, -kInf}));
}

class BridgeOnJit : public OnJit {};

TEST_F(BridgeOnJit, TakesTwoLaunchesAndHasTheInterpretersBits) {
  const Arrayf32 normals = jumbled_array<float>({100, 90});
  for (const Axis axis : {Axis::X, Axis::Y}) {
    reset_stats();
    expect_same_bits([&] { return brownian_bridge(normals, axis); });
    EXPECT_LE(stats().launches, 2U);
  }
}

TEST_F(BridgeOnJit, GivesAHostLoopsBitsInForRange) {
  const Arrayf32 start = jumbled_array<float>({40, 5});
  Arrayf32 looped = start;
  for_range(0, 3, [&](auto) { looped = brownian_bridge(looped, Axis::Y); }, looped);
  const std::vector<float> found = looped.to_vector();
  const UseEngine engine(Engine::Interpreter);
  EXPECT_EQ(found, brownian_bridge(brownian_bridge(brownian_bridge(start, Axis::Y), Axis::Y), Axis::Y).to_vector());
}

TEST_F(InTiles, TheBridgeKeepsItsBitsWithPathsAlongEitherAxis) {
  const Arrayf32 rows = jumbled_array<float>({12, 20'000}), columns = jumbled_array<float>({20'000, 12});
  expect_same_bits_in_tiles([&] { return brownian_bridge(rows, Axis::X); });
  expect_same_bits_in_tiles([&] { return brownian_bridge(columns, Axis::Y); });
}

}  // namespace
}  // namespace steep::test
