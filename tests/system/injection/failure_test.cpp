// Fails each call that a mixed program makes to the driver, one run for each.
#include <numeric>
#include <optional>

#include "driver.hpp"
#include "tests/support/engines.hpp"
#include "tests/support/scratch.hpp"

namespace steep::test {
namespace {

using driver::Call;
using driver::Failure;
using Answer = std::vector<float>;

/// `record` makes a part's arrays, and gives what reads them. That can be called again after a failure.
struct Part {
  const char* name;
  std::function<std::function<Answer()>()> record;
  bool keeps_state_on_the_device = false;
  std::size_t memory_limit = 0;
  std::optional<Answer> known = {};  ///< else the interpreter's answer
};

Arrayf32 counting(std::size_t n) {
  std::vector<float> values(n);
  std::iota(values.begin(), values.end(), 0.0F);
  return make(std::move(values));
}

std::function<Answer()> reading(const Arrayf32& array) {
  return [array] { return array.to_vector(); };
}

std::function<Answer()> path_with_a_table() {
  RNGf32 rng;
  Arrayf32 walk = counting(3000);
  for (int step = 0; step < 8; ++step)
    walk = walk * (1 + 1.0F / static_cast<float>(step + 1)) + rng_normal_make(rng, 3000);
  return reading(mean(walk));
}

std::function<Answer()> inline_kernel() {
  const auto data = std::make_shared<Arrayf32>(counting(4));
  return [data, kept = *data, ran = false]() mutable {
    if (!ran) CL(kTwice) << *data;
    ran = true;
    return Answer{data->to_vector()[3], kept.to_vector()[3]};
  };
}

std::function<Answer()> sparse_solve() {
  const auto matrix = SparseMatrix<float>::from_triplets(2, 2, {{0, 0, 4}, {0, 1, 1}, {1, 0, 1}, {1, 1, 3}});
  return [matrix] {
    const Arrayf32 first = matmul(matrix, counting(2));
    eval(first);
    return (first * (1 / dot_product(first, matmul(matrix, first)))).to_vector();
  };
}

const std::vector<Part> kProgram{
    {"a map", [] { return reading(counting(5000) * 2 + 1); }},
    {"a rolled loop", path_with_a_table},
    {"a checked gather", [] { return reading(gather(counting(100), make({7, 3, 99}))); }},
    {"a scan", [] { return reading(cumsum(counting(100))); }},
    {"a product", [] { return reading(matmul(reshape(counting(6), {3, 2}), reshape(counting(6), {2, 3}))); }},
    {"a large product", [] { return reading(max(matmul(ones_f32(65, 65), reshape(counting(65 * 65), {65, 65})))); }},
    {"an inline kernel", inline_kernel, true, 0, Answer{6, 3}},
    {"a sparse step", sparse_solve, true},
    {"tiles", [] { return reading(counting(12'000) * 2 + 1); }, false, 64 << 10},
};

class Injection : public testing::TestWithParam<std::tuple<Call, Failure>> {
 protected:
  /// Leaves the device open, with nothing built or pooled.
  void restart(const Part& part) const {
    driver::heal();
    run(part);
    // The second queue comes with the first tiles, and lasts as long as the device.
    if (driver::held().queues < 2) {
      run(kProgram.back());
      run(part);
    }
    shutdown();
  }

  void run(const Part& part) const {
    Options options;
    options.engine = Engine::Jit;
    options.memory_limit = part.memory_limit;
    options.cache_dir = cache_.path();
    init(options);
    part.record()();
  }

  static void expect_recovery(const Part& part, const std::function<Answer()>& read, const Answer& expected,
                              bool lost) {
    const UseEngine engine(lost ? Engine::Auto : Engine::Jit);
    try {
      EXPECT_EQ(read(), expected);
    } catch (const DeviceError& error) {
      EXPECT_TRUE(lost && part.keeps_state_on_the_device) << error.what();
    }
  }

  /// Gives whether the part makes as many as n calls.
  static bool run_with_failure(const Part& part, const Answer& expected, std::size_t n) {
    const auto [call, failure] = GetParam();
    const std::function<Answer()> read = part.record();
    driver::fail(call, n, failure);
    try {
      EXPECT_EQ(read(), expected);
    } catch (const OutOfMemory& error) {
      EXPECT_TRUE(driver::disarm()) << error.what();
    } catch (const DeviceError& error) {
      EXPECT_TRUE(driver::disarm()) << error.what();
    }
    const bool failed = driver::disarm();
    expect_recovery(part, read, expected, failed && failure == Failure::Lost);
    return failed;
  }

 private:
  const Scratch cache_;
};

TEST_P(Injection, GivesATypedErrorOrTheAnswerAndLeaksNothing) {
  std::size_t failures = 0;
  for (const Part& part : kProgram) {
    // Losing the device rids it of what earlier parts and tests left.
    current_device();
    driver::lose_device();
    shutdown();
    const Answer expected = part.known ? *part.known : ((void)UseEngine(Engine::Interpreter), part.record()());
    restart(part);
    for (std::size_t n = 1; !HasFailure(); ++n, ++failures) {
      SCOPED_TRACE(fmt::format("in {}, with call {} failing", part.name, n));
      const driver::Held before = driver::held();
      if (!run_with_failure(part, expected, n)) break;
      restart(part);
      EXPECT_EQ(driver::held(), before);
      reset_stats();
      EXPECT_EQ(stats().peak_device_bytes, 0U);
    }
  }
  EXPECT_GE(failures, kProgram.size());
  driver::heal();
  init();
}

std::string name_of(const testing::TestParamInfo<Injection::ParamType>& test) {
  const auto [call, failure] = test.param;
  return fmt::format("{}_{}",
                     std::array{"Allocation", "Build", "Launch", "Transfer", "Wait"}[static_cast<std::size_t>(call)],
                     std::array{"Once", "Twice", "Lost"}[static_cast<std::size_t>(failure)]);
}
INSTANTIATE_TEST_SUITE_P(, Injection,
                         testing::Combine(testing::Values(Call::Allocation, Call::Build, Call::Launch, Call::Transfer,
                                                          Call::Wait),
                                          testing::Values(Failure::Once, Failure::Twice, Failure::Lost)),
                         name_of);

class LostDevice : public testing::Test {
 protected:
  static constexpr std::size_t kLarge = 1 << 22;
  ~LostDevice() override {
    driver::heal();
    init();
  }
};

TEST_F(LostDevice, LeavesWhatCanBeComputedAgainOrIsOnTheHost) {
  const Arrayf32 uploaded = counting(kLarge), downloaded = uploaded + 1, only_there = uploaded + 2;
  downloaded.to_vector();
  eval(only_there);
  const Arrayf32 lazy = max(downloaded - uploaded), from_there = only_there + 1;
  driver::lose_device();

  EXPECT_EQ(lazy.read_scalar(), 1);
  EXPECT_EQ(uploaded.to_vector()[5], 5);
  EXPECT_EQ(downloaded.to_vector()[5], 6);
  for (const Arrayf32& gone : {only_there, from_there, only_there})
    expect_error<DeviceError>([&] { gone.to_vector(); }, "which is lost");
  expect_error<DeviceError>([] { CL("__kernel void k() {}", GlobalWork(1)).run(); }, "until init()");
  EXPECT_NO_THROW(finish());
  EXPECT_NO_THROW(shutdown());
}

TEST_F(LostDevice, IsOpenedAgainByInit) {
  const Arrayf32 uploaded = counting(kLarge), only_there = uploaded + 2;
  eval(only_there);
  driver::lose_device();
  EXPECT_EQ(min(uploaded + 3).read_scalar(), 3);
  driver::heal();
  init();
  reset_stats();
  EXPECT_EQ(min(uploaded + 4).read_scalar(), 4);
  EXPECT_EQ(stats().jit_traces, 1U);
  expect_error<DeviceError>([&] { (only_there + 1).to_vector(); }, "which is lost");
}

}  // namespace
}  // namespace steep::test
