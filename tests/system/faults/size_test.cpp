// Traces that are very deep, shared, long or wide, and arrays that are very large, through each feature.
#include <pthread.h>

#include <algorithm>
#include <bit>
#include <sstream>

#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Runs `work` on an engine, with 256 KB of stack.
void on_a_small_stack(Engine engine, const std::function<void()>& work) {
  // The driver may need a large stack to start.
  if (engine == Engine::Jit) {
    ASSERT_TRUE(current_device());
  }
  std::function<void()> guarded = [&] {
    const UseEngine scope(engine);
    EXPECT_NO_THROW(work());
  };
  const auto start = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 256 << 10);
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &guarded), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

/// The interpreter gives the values. The JIT only writes its source, which spares the driver's compiler.
void expect_shallow(const std::function<Arrayi32()>& record, const std::vector<int>& expected) {
  on_a_small_stack(Engine::Interpreter, [&] { EXPECT_EQ(record().to_vector(), expected); });
  on_a_small_stack(Engine::Jit, [&] { EXPECT_THAT(explain(record()), HasSubstr("engine: jit")); });
}

/// A sequence with no period.
bool thue_morse(int k) { return std::popcount(static_cast<unsigned>(k)) % 2 == 1; }

constexpr int kDeep = 10'001;

TEST(DeepTraces, OfViewsNeedNoDeepStack) {
  const auto record = [] {
    Arrayi32 x = make({1, 2, 3, 4});
    for (int k = 0; k < kDeep; ++k) x = shift(x, Axis::X, 1);
    return x;
  };
  expect_shallow(record, {4, 1, 2, 3});
}

TEST(DeepTraces, OfCheckedGathersNeedNoDeepStack) {
  const auto record = [] {
    const Arrayi32 next = make({1, 2, 3, 0});
    Arrayi32 at = make({0, 2});
    for (int k = 0; k < kDeep; ++k) at = next[at];
    return at;
  };
  expect_shallow(record, {1, 3});
}

TEST(DeepTraces, OfReductionsAndSortsNeedNoDeepStack) {
  const auto record = [] {
    Arrayi32 x = make({1, 0});
    for (int k = 0; k < kDeep; ++k) x = sort(x) + (max(x) - min(x));
    return x;
  };
  expect_shallow(record, {kDeep, kDeep + 1});
}

TEST(DeepTraces, InTheBodyOfALoopNeedNoDeepStack) {
  const auto record = [] {
    Arrayi32 x = make({0, 1});
    const auto body = [&](auto) {
      for (int k = 0; k < kDeep; ++k) x += 1;
    };
    for_range(0, 3, body, x);
    return x;
  };
  expect_shallow(record, {3 * kDeep, 3 * kDeep + 1});
}

TEST(DeepTraces, InAnIndexNeedNoDeepStack) {
  const auto record = [] {
    const Arrayi32 from = make({5, 6, 7});
    Arrayi32 to = zeros_i32(3);
    parallel_for(3, [&](auto i) {
      Arrayi64 j = i;
      for (int k = 0; k < kDeep; ++k) j = 2 - j;
      to[i] = from[j];
    });
    return to;
  };
  expect_shallow(record, {7, 6, 5});
}

TEST(DeepTraces, UnderDerivativesNeedNoDeepStack) {
  const auto multiple = [](const Arrayf32& a) {
    Arrayf32 x = 0;
    for (int k = 0; k < kDeep; ++k) x += a;
    return x;
  };
  expect_shallow([&] { return cast<int>(derivatives(multiple, make({2.0F})).by[0]); }, {kDeep});
}

// Each of these has 2^60 paths or more through its graph.
using SharedOperands = OnEachEngine;
STEEP_ON_BOTH_ENGINES(SharedOperands);

TEST_P(SharedOperands, BehindViewsAreVisitedOnce) {
  Arrayf32 x = make({1.0F, 0.0F});
  for (int k = 0; k < 60; ++k) x = x + reverse(x);
  EXPECT_THAT(x.to_vector(), ElementsAre(0x1p59F, 0x1p59F));
}

TEST_P(SharedOperands, InAnIndexOrADerivativeAreVisitedOnce) {
  const Arrayi32 table = make({10, 11, 12});
  Arrayi64 i = index_i64(0, 3);
  for (int k = 0; k < 61; ++k) i = (i + i) % 3;
  const auto doubled = [](Arrayf32 x) {
    for (int k = 0; k < 100; ++k) x = x + x;
    return x;
  };
  expect_all(is(table[i], {10, 12, 11}), is(derivatives(doubled, make({3.0F})).by[0], {0x1p100F}));
}

/// What the JIT would build.
struct Source {
  explicit Source(const std::string& explanation) {
    std::istringstream text(explanation);
    std::size_t length = 0, parameters = 0;
    bool in_kernel = false, in_signature = false;
    for (std::string line; std::getline(text, line);) {
      if (line.find(" void fused") != std::string::npos) {
        in_kernel = in_signature = true;
        length = parameters = 0;
      } else if (in_signature) {
        most_parameters = std::max(most_parameters, ++parameters);
      }
      in_signature = in_signature && !line.ends_with("{");
      in_kernel = in_kernel && line != "}";
      if (!in_kernel) continue;
      longest_kernel = std::max(longest_kernel, ++length);
      ++lines;
    }
  }
  std::size_t lines = 0, longest_kernel = 0, most_parameters = 0;
};

template <class T>
T without_a_period(T x, int operations) {
  for (int k = 0; k < operations; ++k) x = thue_morse(k) ? x + static_cast<unsigned>(k) : x ^ static_cast<unsigned>(k);
  return x;
}

using LongTraces = OnJit;

TEST_F(LongTraces, GiveBoundedKernelsAndSourceInProportion) {
  const Arrayu32 start = make({1U, 2U});
  const Arrayu32 whole = without_a_period(start, 10'000);
  const Source of_quarter(explain(without_a_period(start, 2500))), of_whole(explain(whole));
  EXPECT_GT(of_quarter.lines, 0U);
  EXPECT_LE(of_whole.longest_kernel, 2000U);
  EXPECT_LE(of_whole.lines, 5 * of_quarter.lines);
  const UseEngine interpreter(Engine::Interpreter);
  EXPECT_THAT(whole.to_vector(), ElementsAre(without_a_period(1U, 10'000), without_a_period(2U, 10'000)));
}

TEST_F(LongTraces, PassNoKernelMoreArgumentsThanEveryDeviceTakes) {
  // OpenCL promises 1,024 bytes of arguments.
  const auto expect_fit = [](const char* what, const Arrayu32& result) {
    EXPECT_THAT(Source(explain(result)).most_parameters, testing::AllOf(testing::Gt(1U), testing::Le(128U))) << what;
  };
  const Arrayu32 start = make({1U, 2U});
  Arrayu32 numbers = start, slices = start, arrays = start;
  const auto body = [&](auto) { numbers = without_a_period(numbers, 2000); };
  for_range(0, 3, body, numbers);
  expect_fit("numbers in a loop", numbers);
  std::vector<Arrayu32> parts;
  for (unsigned k = 0; k < 300; ++k) {
    slices += make(std::vector<unsigned>(k + 3, k)).slice(Axis::X, k, k + 2);
    arrays += sum(parts.emplace_back(make({k, k})));
  }
  expect_fit("arrays of many sizes", slices);
  expect_fit("reductions", arrays);
  expect_fit("parts", concat(parts, Axis::X));
}

using WideTraces = OnEachEngine;
STEEP_ON_BOTH_ENGINES(WideTraces);

TEST_P(WideTraces, AddTwoThousandNumbers) {
  Arrayi64 total = make<std::int64_t>({0, 1});
  for (int k = 1; k <= 2000; ++k) total += k * k;
  EXPECT_THAT(total.to_vector(), ElementsAre(2'668'667'000, 2'668'667'001));
}

TEST_P(WideTraces, GiveTwoThousandResultsAtOnce) {
  const Arrayi32 x = make({1, -1});
  std::vector<Arrayi32> multiples(2000);
  for (int k = 0; Arrayi32& multiple : multiples) multiple = x * k++;
  eval(multiples);
  for (int k = 0; const Arrayi32& multiple : multiples) {
    ASSERT_THAT(multiple.to_vector(), ElementsAre(k, -k));
    ++k;
  }
}

using HugeArrays = OnJit;

TEST_F(HugeArrays, KeepPositionsBeyondTwoToThe32ThroughViews) {
  constexpr std::int64_t kBig = std::int64_t{1} << 32, kSide = 1 << 17;
  const Arrayi64 line = index_i64(0, kBig + 5), square = reshape(index_i64(0, kSide * kSide), {kSide, kSide});
  const Arrayi64 corner = transpose(square).slice(Axis::X, kSide - 2, kSide).slice(Axis::Y, 7, 8);
  expect_all(is(line.slice(Axis::X, kBig - 1, kBig + 1), {kBig - 1, kBig}),
             is(line.slice(Axis::X, 1, kBig + 5, kBig), {1, kBig + 1}),
             is(reverse(line).slice(Axis::X, 0, 2), {kBig + 4, kBig + 3}),
             is(shift(line, Axis::X, -kBig - 4).slice(Axis::X, 0, 2), {kBig + 4, 0}),
             is(line[make({kBig + 4, std::int64_t{4}})], {kBig + 4, 4}),
             is(corner, {(kSide - 2) * kSide + 7, (kSide - 1) * kSide + 7}));
}

TEST_F(HugeArrays, OfDrawsDoNotRepeatAfterTwoToThe32ElementsOrBlocks) {
  constexpr std::size_t kBig = std::size_t{1} << 32;
  RNGu32 rng;
  const Arrayu32 words = rng_uniform_make(rng, 4 * kBig + 1);
  // From Random123's Philox4x32, with the counters (2^30, 0, 0, 0) and (0, 1, 0, 0).
  expect_all(is(words.slice(Axis::X, kBig, 4 * kBig + 1, 3 * kBig), {0xac15fe8f, 0x6ad0c5ec}));
}

TEST_F(HugeArrays, AreNotStoredToBeViewedByTheInterpreter) {
  constexpr std::int64_t kLength = std::int64_t{1} << 50;
  const UseEngine interpreter(Engine::Interpreter);
  EXPECT_THAT(index_i64(0, kLength).slice(Axis::X, kLength - 2, kLength).to_vector(),
              ElementsAre(kLength - 2, kLength - 1));
}

TEST(HugeShapes, AreRefusedByEachOperationThatCanMakeOne) {
  constexpr std::size_t kLong = std::size_t{1} << 40;
  const Arrayf32 row = zeros_f32(kLong), column = zeros_f32(1, kLong);
  const float datum = 0;
  Shape edited;
  edited.width = edited.height = std::size_t{1} << 32;
  RNGf32 rng;
  EXPECT_THROW((void)outer(row, row), ShapeError);
  EXPECT_THROW((void)matmul(zeros_f32(2, kLong), zeros_f32(kLong, 2)), ShapeError);
  EXPECT_THROW((void)cond(row > 0, column, 0), ShapeError);
  EXPECT_THROW((void)concat(std::vector(64, zeros_f32(std::size_t{1} << 58)), Axis::X), ShapeError);
  EXPECT_THROW((void)histogram(Arrayf32::full({1, 1, 1, kLong}, 0), kLong, 0, 1), ShapeError);
  EXPECT_THROW((void)make2(edited.width, edited.height, &datum), ShapeError);
  EXPECT_THROW((void)make(edited, std::vector<float>()), ShapeError);
  EXPECT_THROW((void)Arrayf32::full(edited, 0), ShapeError);
  EXPECT_THROW((void)Arrayf32::index(Axis::X, edited), ShapeError);
  EXPECT_THROW((void)spread(Arrayf32(1), edited), ShapeError);
  EXPECT_THROW((void)reshape(Arrayf32(), edited), ShapeError);
  EXPECT_THROW((void)rng_normal_make(rng, edited), ShapeError);
  EXPECT_THROW(parallel_for(edited, [](auto, auto) {}), ShapeError);
  EXPECT_EQ(rng.position(), 0U);
}

}  // namespace
}  // namespace steep::test
