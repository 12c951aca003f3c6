// What surrounds a program: its exit, its forks, its locale and its device's limits.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <clocale>
#include <cstdlib>
#include <locale>
#include <numeric>
#include <steep/opencl.hpp>
#include <thread>

#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"
#include "tests/support/tools.hpp"

// NOLINTBEGIN(bugprone-unused-raii): a temporary CL is a call.
namespace steep::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// The wait status of a child that runs `work`, which is 0 if its expectations held. An alarm ends one that hangs.
int status_of_child(const std::function<void()>& work, unsigned patience = 300) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(patience);
    EXPECT_NO_THROW(work());
    std::exit(testing::UnitTest::GetInstance()->Failed() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

/// Runs programs/exit.cpp with Steep's cache and the driver's both empty, STEEP_TEST_EXITS times.
void expect_clean_exit(const char* program, const char* way) {
  const char* const wanted = std::getenv("STEEP_TEST_EXITS");
  for (int k = 0; k < (wanted != nullptr ? std::stoi(wanted) : 1); ++k) {
    const Scratch folder;
    const auto start = [&] {
      setenv("STEEP_ENGINE", "jit", 1);
      setenv("STEEP_STAND_IN", "on", 1);
      for (const char* name : {"STEEP_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"})
        setenv(name, (folder / name).c_str(), 1);
      execl(program, program, way, nullptr);
      std::_Exit(127);
    };
    ASSERT_EQ(status_of_child(start), 0) << program << ' ' << way << ", in run " << k;
  }
}

TEST(Exit, ByReturnWithWorkQueuedGivesStatusZero) {
  expect_clean_exit(STEEP_EXIT_STATIC, "return");
  expect_clean_exit(STEEP_EXIT_SHARED, "return");
}

TEST(Exit, ByExitWithWorkQueuedGivesStatusZero) {
  expect_clean_exit(STEEP_EXIT_STATIC, "exit");
  expect_clean_exit(STEEP_EXIT_SHARED, "exit");
}

TEST(Exit, WithWorkQueuedByAThreadThatLivesOnGivesStatusZero) { expect_clean_exit(STEEP_EXIT_STATIC, "worker"); }

TEST(Exit, LetsAGlobalsDestructorReadAnArray) { expect_clean_exit(STEEP_EXIT_SHARED, "read"); }

TEST(Exit, LetsAGlobalsDestructorComputeSomethingNew) { expect_clean_exit(STEEP_EXIT_STATIC, "compute"); }

TEST(Exit, WhileKernelsAreBuiltInTheBackgroundGivesStatusZero) {
  expect_clean_exit(STEEP_EXIT_STATIC, "building");
  expect_clean_exit(STEEP_EXIT_SHARED, "building_in_worker");
}

TEST(Fork, WhileKernelsAreBuiltInTheBackgroundLeavesBothSidesWorking) {
  setenv("LSAN_OPTIONS", "detect_leaks=0", 1);
  expect_clean_exit(STEEP_EXIT_STATIC, "building_and_fork");
  unsetenv("LSAN_OPTIONS");
}

/// Large enough for Engine::Auto to want the JIT.
Arrayi32 odd_bits() { return index_i32(0, 1 << 22) & 1; }
void expect_large_sum() { EXPECT_EQ(sum(odd_bits()).read_scalar(), 1 << 21); }

/// A child has lost the threads that held some of its memory. One of them may also have held the lock of the
/// sanitizer's quarantine, which no handler of forks takes. Without a quarantine, freed memory is guarded until it is
/// used again.
const Variables kForking{{"LSAN_OPTIONS", "detect_leaks=0"},
                         {"ASAN_OPTIONS", "quarantine_size_mb=0:thread_local_quarantine_size_kb=0"}};

const Scenario kForkBefore("fork before", [] {
  const Arrayi32 small = make({1, 2}) * 2;
  eval(small);
  const auto work = [&] {
    expect_large_sum();
    EXPECT_EQ(stats().jit_traces, 1U);
    EXPECT_THAT(small.to_vector(), ElementsAre(2, 4));
  };
  EXPECT_EQ(status_of_child(work), 0);
  work();
});

TEST(Fork, BeforeOpenCLStartsLeavesTheJitToBoth) { run(kForkBefore, kForking); }

const Scenario kForkAfter("fork after", [] {
  const Arrayi32 read = sum(odd_bits()), lazy = sum(odd_bits());
  Arrayi32 queued = sum(odd_bits());
  read.read_scalar();
  eval(queued);
  const auto in_the_child = [&] {
    reset_stats();
    expect_large_sum();
    EXPECT_EQ((read + lazy).read_scalar(), 1 << 22);
    expect_error<DeviceError>([&] { queued.read_scalar(); }, "forked");
    expect_error<DeviceError>([&] { eval(queued + 1); }, "forked");
    expect_error<DeviceError>([&] { CL("__kernel void k(__global int* a) {}") << queued; }, "forked");
    expect_error<DeviceError>([] { opencl::queue(); }, "forked");
    queued = 0;
    finish();
    shutdown();
    init();
    const UseEngine jit(Engine::Jit);
    expect_error<DeviceError>([] { eval(odd_bits()); }, "forked");
    EXPECT_EQ(stats().launches, 0U);
  };
  EXPECT_EQ(status_of_child(in_the_child), 0);
  EXPECT_EQ(queued.read_scalar(), 1 << 21);
  reset_stats();
  expect_large_sum();
  EXPECT_EQ(stats().jit_traces, 1U);
});

TEST(Fork, AfterOpenCLStartsLeavesTheChildTheInterpreterAndPromptErrors) { run(kForkAfter, kForking); }

const Scenario kForkBeside("fork beside", [] {
  const UseEngine interpreter(Engine::Interpreter);
  const auto count = [] {
    Arrayi32 x = make({0});
    for (int k = 0; k < 2000; ++k) x += 1;
    return x;
  };
  std::atomic<int> reads = 0;
  const std::jthread reader([&](const std::stop_token& stop) {
    const UseEngine own(Engine::Interpreter);
    for (; !stop.stop_requested(); ++reads) count().read_scalar();
  });
  while (reads == 0) std::this_thread::yield();
  // The same work needs the same locks, Steep's and the allocator's.
  const auto in_the_child = [&] { std::_Exit(sum(make({1, 2}) + count()).read_scalar() == 4003 ? 0 : 1); };
  for (int k = 0; k < 200; ++k) ASSERT_EQ(status_of_child(in_the_child, 20), 0) << "in fork " << k;
});

TEST(Fork, WhileAnotherThreadReadsDoesNotHangTheChild) { run(kForkBeside, kForking); }

void use_commas() {
  class Commas : public std::numpunct<char> {
   protected:
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  std::locale::global(std::locale(std::locale::classic(), new Commas));
  ASSERT_NE(std::setlocale(LC_NUMERIC, "commas"), nullptr);
  ASSERT_EQ(std::to_string(0.5), "0,500000");
}

/// Few machines have such a C locale installed, so this makes one in a folder. Empty if it cannot.
Variables with_commas(const Scratch& folder) {
  write_file(folder / "map", "<escape_char> /\nCHARMAP\n<U0000>..<U007F> /x00\nEND CHARMAP\n");
  write_file(folder / "source", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
  // Its status is 1, for the categories that are left out.
  status_of_child([&] {
    execlp("localedef", "localedef", "-c", "--quiet", "-f", (folder / "map").c_str(), "-i", (folder / "source").c_str(),
           (folder / "commas").c_str(), nullptr);
  });
  if (!std::filesystem::exists(folder / "commas")) return {};
  return {{"LOCPATH", folder.path()}, {"STEEP_CACHE_DIR", folder / "cache"}};
}

const Scenario kWithCommas("commas", [] {
  use_commas();
  setenv("STEEP_MEMORY_LIMIT", "1.5G", 1);
  EXPECT_EQ(Options().memory_limit, 3U << 29);
  const UseEngine jit(Engine::Jit);
  expect_same_bits([] { return sum(exp(index_f32(0, 5000) * 0.001F) + 1234.5F); });
  Arrayf32 a = make({1.0F, 2.0F});
  CL("__kernel void k(__global float* a, float x) { a[get_global_id(0)] *= 1000.5f + WHOLE + x; }")
      << a << 0.25 << Define("WHOLE", 2000);
  std::ostringstream text;
  text << a << ' ' << Shape(1000, 2000);
  EXPECT_EQ(text.str(), "[3000.75, 6001.5] 1000 x 2000");
  EXPECT_EQ(fmt::format("{:.2f}", a), "[3000.75, 6001.50]");
  expect_error<ShapeError>([] { return zeros_f32(1000) + zeros_f32(2000); }, "1000 and 2000");

  const Scratch folder;
  save_npy(folder / "a.npy", make({1000, 2}, std::vector<float>(2000)));
  EXPECT_THAT(read_file(folder / "a.npy"), HasSubstr("(2, 1000)"));
  EXPECT_EQ(load_npy<float>(folder / "a.npy").shape(), Shape(1000, 2));
  write_file(folder / "a.mtx", "%%MatrixMarket matrix coordinate real general\n1000 1000 1\n1000 1000 1234.5\n");
  EXPECT_EQ(read_matrix_market<double>(folder / "a.mtx").to_triplets().at(0).value, 1234.5);
});

TEST(Locale, WithADecimalCommaAndGroupedDigitsChangesNothing) {
  const Scratch folder;
  const Variables variables = with_commas(folder);
  if (variables.empty()) STEEP_SKIP_OUTSIDE_CI("this system has no localedef");
  EXPECT_GT(run(kWithCommas, variables).stats.kernels_built, 0U);
  EXPECT_EQ(run(kWithCommas, variables).stats.kernels_built, 0U);
}

const Scenario kDefining("defining", [] {
  use_commas();
  Arrayf32 a = make({0.0F});
  CL("__kernel void k(__global float* a) { *a = REAL; }") << a << Define("REAL", 1000.5F);
  EXPECT_EQ(a.read_scalar(), 1000.5F);
});

TEST(Locale, WithADecimalCommaLeavesARealDefinitionAlone) {
  const Scratch folder;
  const Variables variables = with_commas(folder);
  if (variables.empty()) STEEP_SKIP_OUTSIDE_CI("this system has no localedef");
  run(kDefining, variables);
}

const Scenario kOddSizes("odd sizes", [] {
  const UseEngine jit(Engine::Jit);
  // Only PoCL takes a limit from the environment.
  if (!current_device().value_or(DeviceInfo{}).gpu) {
    std::size_t limit = 0;
    clGetDeviceInfo(opencl::device(), CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof limit, &limit, nullptr);
    ASSERT_EQ(std::to_string(limit), std::getenv("POCL_MAX_WORK_GROUP_SIZE"));
  }
  for (const int size : {0, 1, 255, 257, 4097}) {
    SCOPED_TRACE(size);
    const std::vector<int> values = tabulate(size, [](int x, int, int, int) { return jumbled(x); });
    std::vector<int> tripled = values, sorted = values, running = values;
    for (int& value : tripled) value *= 3;
    std::ranges::sort(sorted);
    std::partial_sum(values.begin(), values.end(), running.begin());
    const Arrayi32 a = make(values);
    expect_all(is(a * 3, tripled), is(sum(a), {size == 0 ? 0 : running.back()}), is(sort(a), sorted),
               is(cumsum(a), running));
  }
});

class WorkGroupLimit : public testing::TestWithParam<int> {};

TEST_P(WorkGroupLimit, LeavesEmptyAndOddSizesRight) {
  // The GPU's shape is the one that works in groups. Below 16 items Steep has to fall back from it.
  run(kOddSizes, {{"POCL_MAX_WORK_GROUP_SIZE", std::to_string(GetParam())}, {"STEEP_KERNEL_SHAPE", "gpu"}});
}

INSTANTIATE_TEST_SUITE_P(, WorkGroupLimit, testing::Values(1, 12, 64), testing::PrintToStringParamName());

}  // namespace
}  // namespace steep::test
// NOLINTEND(bugprone-unused-raii)
