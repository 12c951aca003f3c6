// Reading the results of a simulation one by one does not run it again, and keeping them does not pin its fields.
#include <utility>

#include "cost.hpp"

namespace steep::test {
namespace {

/// The side of a pattern. A field that repeats it goes on doing so, so the host need only step the pattern.
constexpr std::size_t kPattern = 16;

Floats repeated(const Floats& pattern, std::size_t width, std::size_t height) {
  Floats field(width * height);
  for (std::size_t k = 0; k < field.size(); ++k) field[k] = pattern[k / width % kPattern * kPattern + k % kPattern];
  return field;
}

/// Steps a square field, and keeps its row 3 after each step.
struct Simulation {
  explicit Simulation(std::size_t field_side)
      : side(field_side), u(make({side, side}, repeated(pattern, side, side))) {}

  void step() {
    u = smoothed(u);
    pattern = smoothed_on_host(pattern, kPattern);
  }
  void keep_row() {
    rows.push_back(u(index_i64(0, side), 3));
    expected_rows.push_back(repeated(Floats(&pattern[3 * kPattern], &pattern[4 * kPattern]), side, 1));
  }
  void check_row(std::size_t k) const { EXPECT_EQ(rows[k].to_vector(), expected_rows[k]) << "in row " << k; }
  void check_field() const { EXPECT_EQ(u.to_vector(), repeated(pattern, side, side)); }

  std::size_t side;
  Floats pattern = jumbled_floats({kPattern, kPattern});
  Arrayf32 u;
  std::vector<Arrayf32> rows;
  std::vector<Floats> expected_rows;
};

class KeptRows : public OnEachEngine {
 protected:
  static constexpr std::size_t kSteps = 100;

  /// Reads the row at `order(k)` for each k.
  static void expect_one_simulation(std::size_t (*order)(std::size_t)) {
    Simulation simulation(48);
    reset_stats();
    for (std::size_t step = 0; step < kSteps; ++step) {
      simulation.step();
      simulation.keep_row();
    }
    const std::uint64_t together = operations_left(concat(simulation.rows, Axis::Y));
    std::uint64_t in_turn = 0;
    for (std::size_t k = 0; k < kSteps; ++k) {
      in_turn += operations_left(simulation.rows[order(k)]);
      simulation.check_row(order(k));
    }
    simulation.check_field();
    EXPECT_LE(stats().launches, 2 * kSteps + 20);
    EXPECT_LE(in_turn, 2 * together);
  }
};
STEEP_ON_BOTH_ENGINES(KeptRows);

TEST_P(KeptRows, CostOneSimulationWhenReadFromTheFirst) {
  expect_one_simulation([](std::size_t k) { return k; });
}

TEST_P(KeptRows, CostOneSimulationWhenReadFromTheLast) {
  expect_one_simulation([](std::size_t k) { return kSteps - 1 - k; });
}

TEST_P(KeptRows, CostOneSimulationWhenReadInNoOrder) {
  expect_one_simulation([](std::size_t k) { return (37 * k + 50) % kSteps; });
}

// The fields take 420 MB in all. They cannot be smaller, because a trace may pin 256 MiB.
TEST_P(KeptRows, DoNotPinTheFieldsThatEvalStores) {
  Simulation simulation(1024);
  const Meter meter(GetParam());
  for (std::size_t step = 0; step < kSteps; ++step) {
    simulation.step();
    eval(simulation.u);
    simulation.keep_row();
  }
  for (std::size_t k = 0; k < kSteps; ++k) simulation.check_row(k);
  EXPECT_LT(meter.extra_bytes(), 300 * kMegabyte);
}

using TimeSteps = OnEachEngine;
STEEP_ON_BOTH_ENGINES(TimeSteps);

void expect_no_second_simulation(const Simulation& simulation) {
  EXPECT_EQ(max(simulation.u).read_scalar(), std::ranges::max(simulation.pattern));
  EXPECT_LE(operations_left(simulation.u), 20U) << "which is more than one step";
  reset_stats();
  simulation.check_field();
  EXPECT_LE(stats().launches, 1U);
}

TEST_P(TimeSteps, OfAHostLoopRunOnceForASummaryAndThenTheField) {
  Simulation simulation(48);
  for (int step = 0; step < 50; ++step) simulation.step();
  expect_no_second_simulation(simulation);
}

TEST_P(TimeSteps, OfAForRangeRunOnceForASummaryAndThenTheField) {
  Simulation simulation(48);
  const auto body = [&](auto) { simulation.u = smoothed(simulation.u); };
  for_range(0, 50, body, simulation.u);
  for (int step = 0; step < 50; ++step) simulation.pattern = smoothed_on_host(simulation.pattern, kPattern);
  expect_no_second_simulation(simulation);
}

TEST_P(TimeSteps, TakeTheMemoryOfOnePassWithOrWithoutEval) {
  constexpr std::size_t kSide = 1024, kFieldBytes = kSide * kSide * sizeof(float);
  for (const bool evaluates : {false, true}) {
    SCOPED_TRACE(evaluates ? "with eval" : "without eval");
    Simulation simulation(kSide);
    const Meter meter(GetParam());
    for (int step = 0; step < 24; ++step) {
      simulation.step();
      if (evaluates) eval(simulation.u);
    }
    eval(simulation.u);
    // The input, two fields that take turns, and some room.
    EXPECT_LE(meter.extra_bytes(), 5 * kFieldBytes);
    simulation.check_field();
  }
}

class SmallDevice : public OnJit {
 protected:
  static constexpr std::size_t kSide = 128, kFieldBytes = kSide * kSide * sizeof(float);

  SmallDevice() {
    Options options;
    options.memory_limit = kFieldBytes;
    init(options);
  }
  ~SmallDevice() override { init(); }

  static Stats cost_of_steps(bool evaluates) {
    Simulation simulation(kSide);
    reset_stats();
    for (int step = 0; step < 50; ++step) {
      simulation.step();
      if (evaluates) eval(simulation.u);
    }
    simulation.check_field();
    return stats();
  }
};

TEST_F(SmallDevice, StepsAFieldAsCheaplyWithoutEvalAsWithIt) {
  const Stats eager = cost_of_steps(true), lazy = cost_of_steps(false);
  EXPECT_LE(lazy.launches, 2 * eager.launches);
  EXPECT_LE(lazy.bytes_uploaded + lazy.bytes_downloaded, 2 * (eager.bytes_uploaded + eager.bytes_downloaded));
  EXPECT_LE(lazy.kernels_built, 3U);
}

using HostElements = OnEachEngine;
STEEP_ON_BOTH_ENGINES(HostElements);

TEST_P(HostElements, AreReadWithNoLaunchOrTransfer) {
  const Floats values = jumbled_floats({400, 250});
  Arrayf32 a = make({400, 250}, values);
  reset_stats();
  for (std::size_t k = 0; k < values.size(); k += 199) {
    ASSERT_EQ(a[k].read_scalar(), values[k]);
    ASSERT_EQ(std::as_const(a)(k % 400, k / 400).read_scalar(), values[k]);
  }
  EXPECT_EQ(stats().launches, 0U);
  EXPECT_EQ(stats().uploads + stats().downloads, 0U);
}

}  // namespace
}  // namespace steep::test
