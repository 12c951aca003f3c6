// Fails each call to the driver in the middle of loops that may write in place. Every array must keep its value.
#include <numeric>

#include "driver.hpp"
#include "tests/support/engines.hpp"
#include "tests/support/scratch.hpp"

namespace steep::test {
namespace {

using driver::Call;
using driver::Failure;
using Cells = std::vector<std::uint32_t>;

constexpr std::size_t kColumns = 70, kRows = 9;
constexpr std::int64_t kUpdatePasses = 5;

enum class Written { AsHostLoop, AsForRange };
/// Who holds the evaluated array that the loop starts from. If only the trace does, it may be overwritten.
enum class Holder { User, Trace };

struct Expectation {
  const char* name;
  Arrayu32 array;
  Cells values;
};

/// Records the loop, and gives arrays that depend on it. No pass can be skipped or repeated without changing them.
std::vector<Expectation> record_updates(Written written, Holder holder) {
  Arrayu32 grid = index_u32(0, kColumns, kRows) + std::uint32_t{kColumns} * index_u32(1, kColumns, kRows);
  Arrayu32 tally = 2U * index_u32(0, kColumns);
  eval(grid, tally);
  Cells cells(kColumns * kRows), tallies(kColumns);
  std::iota(cells.begin(), cells.end(), 0U);
  for (std::size_t x = 0; x < kColumns; ++x) tallies[x] = 2 * cells[x];

  std::vector<Expectation> all;
  if (holder == Holder::User) all.push_back({"the starting array", grid, cells});

  const Arrayi64 columns = index_i64(0, kColumns);
  const auto update = [&](const auto& k) {
    grid(2 * k, k) += tally[k] + 1U;
    grid(columns, k + 1) += 3U * grid(columns, k);
    tally[k + 1] += grid(2 * k, k + 1);
  };
  if (written == Written::AsForRange) for_range(0, kUpdatePasses, update, grid, tally);
  for (std::size_t k = 0; k < kUpdatePasses; ++k) {
    cells[k * kColumns + 2 * k] += tallies[k] + 1;
    for (std::size_t x = 0; x < kColumns; ++x) cells[(k + 1) * kColumns + x] += 3 * cells[k * kColumns + x];
    tallies[k + 1] += cells[(k + 1) * kColumns + 2 * k];
    if (written == Written::AsForRange) continue;
    update(k);
    // A later pass overwrites this element.
    all.push_back({"a point kept from a pass", grid(1, k + 2), {cells[(k + 2) * kColumns + 1]}});
  }
  all.push_back({"the tally", tally, tallies});
  all.push_back({"the sum", sum(grid), {std::accumulate(cells.begin(), cells.end(), 0U)}});
  all.push_back({"the grid", grid, cells});
  return all;
}

class InterruptedUpdates : public testing::TestWithParam<std::tuple<Written, Holder, Call>> {
 protected:
  InterruptedUpdates() {
    // The same few programs are needed after each shutdown, and in each of these tests.
    static const Scratch cache;
    Options options;
    options.engine = Engine::Jit;
    options.cache_dir = cache.path();
    init(options);
  }
  ~InterruptedUpdates() override {
    driver::heal();
    init();
  }

  /// A read gives the right values, or throws because a call failed.
  static void try_to_read(const Expectation& expected) {
    try {
      EXPECT_EQ(expected.array.to_vector(), expected.values) << "in " << expected.name;
    } catch (const OutOfMemory& error) {
      EXPECT_TRUE(driver::has_failed()) << error.what();
    } catch (const DeviceError& error) {
      EXPECT_TRUE(driver::has_failed()) << error.what();
    }
  }

  /// Gives whether the loop makes as many as n calls.
  static bool run_with_failure(std::size_t n, Failure failure, Engine afterwards) {
    const auto [written, holder, call] = GetParam();
    const std::vector<Expectation> all = record_updates(written, holder);
    // What is built or pooled already would need no call.
    if (call == Call::Build || call == Call::Allocation) shutdown();
    driver::fail(call, n, failure);
    try_to_read(all.back());
    const bool failed = driver::has_failed();
    if (failed && failure == Failure::Lasting) {
      try_to_read(all.back());
      // The next try gets a little further, and fails again.
      driver::fail(call, 2, failure);
      try_to_read(all.back());
    }
    driver::disarm();

    if (afterwards == Engine::Jit) {
      EXPECT_EQ(all.back().array.to_vector(), all.back().values) << "in the read that was tried again";
    }
    // The JIT would build a program for each of these.
    const UseEngine engine(Engine::Interpreter);
    for (const Expectation& expected : all)
      EXPECT_EQ(expected.array.to_vector(), expected.values) << "in " << expected.name << ", after the failure";
    return failed;
  }

  static void fail_each_call(Failure failure) {
    const bool lasts = failure == Failure::Lasting;
    std::size_t n = 1;
    for (; !HasFailure(); ++n) {
      // The interpreter too must go on from whatever the JIT has overwritten. Each n meets both engines.
      const bool on_jit = (n % 2 == 0) == lasts;
      SCOPED_TRACE(fmt::format("with call {} failing {}, and then a read on the {}", n, lasts ? "for a while" : "once",
                               on_jit ? "JIT" : "interpreter"));
      if (!run_with_failure(n, failure, on_jit ? Engine::Jit : Engine::Interpreter)) break;
    }
    // Writes in place may need no allocation, and a CPU device's memory no transfer.
    const Call call = std::get<Call>(GetParam());
    EXPECT_TRUE(n > 1 || call == Call::Allocation || call == Call::Transfer || HasFailure()) << "no call failed";
  }
};

TEST_P(InterruptedUpdates, LeaveEveryValueAndCanBeTriedAgain) {
  fail_each_call(Failure::Once);
  fail_each_call(Failure::Lasting);
}

std::string name_of_interruption(const testing::TestParamInfo<InterruptedUpdates::ParamType>& test) {
  const auto [written, holder, call] = test.param;
  return fmt::format("{}_{}_{}", written == Written::AsHostLoop ? "HostLoop" : "ForRange",
                     holder == Holder::User ? "StartHeld" : "StartDropped",
                     std::array{"Allocation", "Build", "Launch", "Transfer"}[static_cast<std::size_t>(call)]);
}
INSTANTIATE_TEST_SUITE_P(, InterruptedUpdates,
                         testing::Combine(testing::Values(Written::AsHostLoop, Written::AsForRange),
                                          testing::Values(Holder::User, Holder::Trace),
                                          testing::Values(Call::Allocation, Call::Build, Call::Launch, Call::Transfer)),
                         name_of_interruption);

/// Gives whether a scatter of so many real numbers, which takes a table and several launches, makes n such calls.
bool sum_with_failure(Call call, std::size_t n) {
  constexpr std::size_t kEach = 4000;
  const UseEngine engine(Engine::Jit);
  Arrayf32 totals = 0 * index_f32(0, kColumns) + 5;
  eval(totals);
  for (int pass = 0; pass < 2; ++pass) totals[index_i32(0, kEach * kColumns) % int{kColumns}] += 0.5F;
  driver::fail(call, n, Failure::Lasting);
  try {
    eval(totals);
  } catch (const Error& error) {
    EXPECT_TRUE(driver::has_failed()) << error.what();
  }
  const bool failed = driver::disarm();
  EXPECT_THAT(totals.to_vector(), testing::Each(5 + kEach)) << "with call " << n << " failing";
  return failed;
}

TEST(InterruptedSums, AddEachValueOnce) {
  for (const Call call : {Call::Allocation, Call::Launch}) {
    std::size_t n = 1;
    // An allocation that the pool can serve needs no call.
    while (shutdown(), sum_with_failure(call, n)) ++n;
    EXPECT_GT(n, 1U);
  }
}

}  // namespace
}  // namespace steep::test
