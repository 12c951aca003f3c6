// Values that a cache, a rewrite, a generator or a shared buffer could spoil, inside loops and the other features.
#include <algorithm>
#include <array>
#include <memory>
#include <set>
#include <utility>

#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace steep::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::Ge;
using testing::Le;
using testing::Lt;

using LookAlikes = OnJit;

template <class T>
void expect_with_and_without_a_held_intermediate(const Values<T>& halves, const Values<T>& results) {
  const auto input = [] { return make<T>({static_cast<T>(-3), 5}); };
  const Array<T> fused = input() / 2 * 3;
  expect_all(is(fused, results));
  const Array<T> held = input() / 2, result = held * 3;
  expect_all(is(result, results));
  expect_all(is(held, halves));
}

TEST_F(LookAlikes, InThreeTypesOfOneSizeGetTheirOwnKernels) {
  expect_with_and_without_a_held_intermediate<float>({-1.5F, 2.5F}, {-4.5F, 7.5F});
  expect_with_and_without_a_held_intermediate<std::int32_t>({-1, 2}, {-3, 6});
  expect_with_and_without_a_held_intermediate<std::uint32_t>({0x7FFFFFFE, 2}, {0x7FFFFFFA, 6});
}

TEST_F(LookAlikes, ThatDifferInOneOperandAxisOrEdgeGetTheirOwnKernels) {
  const auto f = [](const Arrayi32& a, const Arrayi32& b, Axis axis, Edge edge) {
    return (shift(a, axis, 1, edge) - b).to_vector();
  };
  const Arrayi32 a = make({2, 2}, {1, 2, 3, 4}), b = make({2, 2}, {10, 20, 30, 40});
  EXPECT_THAT(f(a, a, Axis::X, Edge::Wrap), ElementsAre(1, -1, 1, -1));
  EXPECT_THAT(f(a, b, Axis::X, Edge::Wrap), ElementsAre(-8, -19, -26, -37));
  EXPECT_THAT(f(a, b, Axis::Y, Edge::Wrap), ElementsAre(-7, -16, -29, -38));
  EXPECT_THAT(f(a, b, Axis::Y, Edge::Clamp), ElementsAre(-9, -18, -29, -38));
}

using Numbers = OnEachEngine;
STEEP_ON_BOTH_ENGINES(Numbers);

TEST_P(Numbers, ThatAreSpecialStayExactAsOperandsConstantsAndLoopState) {
  const Arrayf32 one = make({1.0F, -1.0F});
  const Arrayi32 zero = make({0, -1});
  for (const float number : {1.0F, kNan, kInf, -kInf, 0.0F, -0.0F, 0x1p-149F, 0x1.fffffep127F}) {
    Arrayf32 state = number;
    const auto body = [&](auto) { state *= one; };
    for_range(0, 3, body, state);
    expect_all(is(one * number, {number, -number}), is(Arrayf32::full(2, number), {number, number}),
               is(state, {number, -number}), is(zero ^ INT32_MIN, {INT32_MIN, INT32_MAX}),
               is(cast<std::int64_t>(zero) ^ INT64_MIN, {INT64_MIN, INT64_MAX}));
  }
}

TEST_P(Numbers, OfAHostLoopThatNearlyRepeatOrStepEvenlyStayExact) {
  Arrayf32 sign = make({0.0F, -0.0F}), largest = make({0.0F, 1.0F});
  Arrayi32 hash = make({0, 0});
  std::uint32_t expected = 0;
  for (std::uint32_t k = 0; k < 600; ++k) sign *= k == 333 ? -0.0F : 0.0F;
  for (std::uint32_t k = 0; k < 600; ++k) largest = fmax(largest, k == 444 ? kInf : kNan);
  for (std::uint32_t k = 0; k < 600; ++k) {
    // These pass from INT_MAX to INT_MIN.
    const std::uint32_t number = 0x7FFFFF00 + k;
    hash = hash * 31 + static_cast<int>(number);
    expected = expected * 31 + number;
  }
  expect_all(is(sign, {-0.0F, 0.0F}), is(largest, {kInf, kInf}), is(hash, Values<int>(2, static_cast<int>(expected))));
}

TEST_P(Numbers, AreNotContractedInLoopsReductionsProductsOrDerivatives) {
  // The square is 1 + 2^-11 + 2^-24, whose last term rounds away. Elements 0 and 64 meet in one lane of a reduction.
  constexpr float kA = 1 + 0x1p-12F;
  std::vector<float> ends(65);
  ends.front() = ends.back() = kA;
  const Arrayf32 left = make(ends);
  ends.back() = -kA;
  const Arrayf32 right = make(ends), a = make({kA, kA}), b = make({kA, kA});
  Arrayf32 looped = -(b * b);
  const auto body = [&](auto k) { looped += left[k] * a; };
  for_range(0, 2, body, looped);
  const auto sparse = SparseMatrix<float>::from_triplets(1, 65, {{0, 0, kA}, {0, 64, kA}});
  const auto difference = [&](const Arrayf32& t) { return t * a * a - t * b * b; };
  expect_all(is(looped, {0, 0}), is(dot_product(left, right), {0}), is(matmul(spread(left, {65, 2}), right), {0, 0}),
             is(matmul(sparse, right), {0}), is(derivatives(difference, make({1.0F})).by[0], {0, 0}));
}

TEST_P(Numbers, ThatWouldTrapInADivisionAreHarmlessInBranchesLoopsAndIndices) {
  const Arrayi32 a = make({INT32_MIN, 7, 12}), b = make({-1, 0, 18}), table = make({5, 6, 7});
  // Elements that have left the loop go on beside the last, with a divisor of 0.
  Arrayi32 divisor = a, rest = b, read = zeros_i32(3);
  const auto euclid = [&] { divisor = std::exchange(rest, divisor % rest); };
  while_loop([&] { return rest != 0; }, euclid, divisor, rest);
  parallel_for(3, [&](auto i) { read[i] = table[i / 0] + table[i % 0] + table[(i * 0 + INT64_MIN) % -1 + i]; });
  expect_all(is(cond(b > 0, a / b + a % b, 1), {1, 1, 12}), is(Arrayi32(INT32_MIN) / -1, {INT32_MIN}),
             is(divisor, {-1, 7, 6}), is(read, {15, 16, 17}));
}

TEST_P(Numbers, ThatAreNanSpoilOnlyTheirOwnColumnOfAReduction) {
  constexpr std::size_t kHeight = 3000;
  for (const std::int64_t at : {0, 63, 64, 1023, 1024, 2999}) {
    std::vector<float> data(3 * kHeight, 1);
    data[3 * static_cast<std::size_t>(at) + 1] = kNan;
    const Arrayf32 a = make({3, kHeight}, data);
    expect_all(is(max(a, Axis::Y), {1, kNan, 1}), is(argmin(a, Axis::Y), {0, at, 0}),
               is(variance(a, Axis::Y), {0, kNan, 0}), is(product(a, Axis::Y), {1, kNan, 1}));
  }
}

TEST_P(Numbers, DoNotStallInAMeanAProductOrAScan) {
  // One more than 2^24 is not an f32, so a sum in series would stop there.
  constexpr std::size_t kCount = (1 << 24) + 1024;
  constexpr float kTotal = 0x1p24F + 1024;
  const Arrayf32 ones = ones_f32(kCount);
  expect_all(is(mean(ones), {1}), is(matmul(ones, ones), {kTotal}),
             is(cumsum(ones).slice(Axis::X, kCount - 1, kCount), {kTotal}));
}

using Tiles = OnJit;

TEST_F(Tiles, KeepANanOnTheirEdges) {
  Options options;
  options.memory_limit = 256 << 10;
  init(options);
  for (const std::int64_t at : {0, 8191, 8192, 16383, 16384, 32767, 32768, 199'999}) {
    std::vector<float> data(200'000, 1);
    data[static_cast<std::size_t>(at)] = data.back() = kNan;
    expect_all(is(argmax(make(data)), {at}));
  }
  EXPECT_LE(peak_bytes(), options.memory_limit);
  init();
}

using Draws = OnEachEngine;
STEEP_ON_BOTH_ENGINES(Draws);

template <class T>
void expect_in_range_at(std::uint64_t draw, std::size_t count) {
  const auto from = [&]<class U>(U, auto distribution) {
    RNG<U> rng;
    rng.seek(draw);
    return distribution(rng);
  };
  using Integer = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
  const Array<T> unit = from(T{}, [&](auto& rng) { return rng_uniform_make(rng, count); }),
                 range = from(T{}, [&](auto& rng) { return rng_uniform_make(rng, count, 100.0, 101.0); }),
                 normal = from(T{}, [&](auto& rng) { return rng_normal_make(rng, count); }),
                 wait = from(T{}, [&](auto& rng) { return rng_exponential_make(rng, count); });
  const Mask never = from(T{}, [&](auto& rng) { return rng_bernoulli_make(rng, count, 0); }),
             always = from(T{}, [&](auto& rng) { return rng_bernoulli_make(rng, count, 1); });
  const Array<Integer> die = from(Integer{}, [&](auto& rng) { return rng_integer_make(rng, count, 1, 7); });
  eval(unit, range, normal, wait, never, always, die);
  EXPECT_THAT(unit.to_vector(), Each(AllOf(Ge(0), Lt(1))));
  EXPECT_THAT(range.to_vector(), Each(AllOf(Ge(100), Lt(101))));
  EXPECT_THAT(normal.to_vector(), Each(AllOf(Ge(-9), Le(9))));
  EXPECT_THAT(wait.to_vector(), Each(AllOf(Ge(0), Le(46))));
  EXPECT_THAT(never.to_vector(), Each(false));
  EXPECT_THAT(always.to_vector(), Each(true));
  EXPECT_THAT(die.to_vector(), Each(AllOf(Ge(1), Le(6))));
}

TEST_P(Draws, StayInRangeForWordsOfAllZerosOrAllOnes) {
  struct Extreme {
    std::uint64_t draw;
    std::size_t position;
    std::uint32_t word;
  };
  // From a search of Philox's first blocks. An even word is a radius, and an odd one the top half of 64 bits.
  for (const auto [draw, position, word] :
       {Extreme{0x2c9e7529, 0, 0}, {0x173ad9ae, 2, 0xFFFFFFFF}, {0x162487d9, 1, 0}, {0x82ec2b28, 3, 0xFFFFFFFF}}) {
    SCOPED_TRACE(draw);
    RNGu32 rng;
    rng.seek(draw);
    ASSERT_EQ(rng_uniform_make(rng, 4).to_vector()[position], word);
    expect_in_range_at<float>(draw, 4);
    expect_in_range_at<double>(draw, 4);
  }
}

TEST(NearbyDraws, ShareNoValueAcrossSeedsOrNumbers) {
  // Among so few 64-bit values, chance gives a repeat once in 10^12 sets.
  constexpr std::array<std::uint64_t, 5> kNearby{0, 1, 2, std::uint64_t{1} << 32, std::uint64_t{1} << 63};
  std::set<std::uint64_t> seen;
  for (const std::uint64_t seed : kNearby) {
    for (const std::uint64_t draw : kNearby) {
      RNGu64 rng(seed);
      rng.seek(draw);
      for (const std::uint64_t value : rng_uniform_make(rng, 100).to_vector()) seen.insert(value);
    }
  }
  EXPECT_EQ(seen.size(), 2500U);
}

TEST_P(Draws, CancelOnlyWithThemselves) {
  RNGu32 rng, other(1);
  const auto draw = [&] { return rng_uniform_make(rng, 50); };
  const Arrayu32 r = draw(), &same = r, of_other_seed = rng_uniform_make(other, 50);
  Arrayu32 looped = 0, indexed = zeros_u32(50);
  const auto body = [&](auto) { looped ^= draw(); };
  for_range(0, 2, body, looped);
  parallel_for(50, [&](auto i) {
    const Arrayu32 first = draw();
    indexed[i] = first - draw();
  });
  const Arrayu32 first = draw();
  const Values<bool> all(50, true);
  expect_all(is(r - same == 0, all), is(first - draw() != 0, all), is(r != of_other_seed, all), is(looped != 0, all),
             is(indexed != 0, all));
}

using Aliases = OnEachEngine;
STEEP_ON_BOTH_ENGINES(Aliases);

TEST_P(Aliases, MayBeTheTargetTheIndexAndTheValuesOfOneStatement) {
  const Arrayi32 start = make({1, 2, 0}), square = make({2, 2}, {1, 2, 3, 4});
  Arrayi32 scattered = start, added = start, gathered = start, sorted = start, squared = square;
  scattered[scattered] = scattered;
  added[added] += added;
  gathered = gathered[gathered];
  sorted = sort(sorted);
  squared = matmul(squared, squared);
  expect_all(is(scattered, {0, 1, 2}), is(added, {1, 3, 2}), is(gathered, {2, 0, 1}), is(sorted, {0, 1, 2}),
             is(squared, {2, 2}, {7, 10, 15, 22}));
  expect_all(is(start, {1, 2, 0}), is(square, {2, 2}, {1, 2, 3, 4}));
}

TEST_P(Aliases, OfHostMemoryOrAFileDoNotOutliveTheCall) {
  // A CPU device could use memory as large and as aligned as this without a copy.
  struct alignas(4096) Block {
    std::array<float, 1 << 16> values;
  };
  auto block = std::make_unique<Block>();
  auto& values = block->values;
  values.fill(1);
  const Scratch folder;
  save_npy(folder / "a.npy", make(values));
  const Arrayf32 plain = make1(values.size(), values.data()), batch = make1(values.size(), std::vector{values.data()}),
                 loaded = load_npy<float>(folder / "a.npy");
  std::vector<int> starts{0, 1}, columns{1};
  const auto matrix = SparseMatrix<float>::from_csr(values.size(), starts, columns, std::span(values).first(1));
  values.fill(-1);
  starts[1] = columns[0] = 0;
  write_file(folder / "a.npy", "");
  block.reset();
  EXPECT_THAT((plain + batch + loaded + matmul(matrix, plain)).to_vector(), Each(4));
}

}  // namespace
}  // namespace steep::test
