// Arrays of 8- and 16-bit integers.
#include <numeric>
#include <sstream>

#include "tests/lib/language/numeric/common.hpp"
#include "tests/support/scratch.hpp"

namespace steep::test {
namespace {

using std::int16_t;
using std::int8_t;
using std::uint16_t;
using std::uint8_t;

#define STEEP_GIVES(expression, Result) static_assert(std::is_same_v<decltype(expression), Result>)
STEEP_GIVES(Arrayu8() + Arrayu8(), Arrayi32);
STEEP_GIVES(~Arrayu16(), Arrayi32);
STEEP_GIVES(Arrayi8() * Arrayu32(), Arrayu32);
STEEP_GIVES(Arrayi16() * 0.5F, Arrayf32);
STEEP_GIVES(sqrt(Arrayi16()), Arrayf64);
STEEP_GIVES(min(Arrayu8(), Arrayu8()), Arrayu8);
STEEP_GIVES(min(Arrayu8(), Arrayi8()), Arrayi32);
STEEP_GIVES(cond(Mask(), Arrayi16(), Arrayi16()), Arrayi16);
STEEP_GIVES(clamp(Arrayu8(), 0, 300), Arrayi32);
STEEP_GIVES(sum(Arrayu16()), Arrayi64);
STEEP_GIVES(max(Arrayi8()), Arrayi8);
// A host number counts as an int, as it did before there were such arrays.
STEEP_GIVES(cond(Mask(), short{1}, short{2}), Arrayi32);
STEEP_GIVES(cond(Mask(), uint8_t{1}, uint8_t{2}), Arrayi32);
STEEP_GIVES(Mask() + short{1}, Arrayi32);
#undef STEEP_GIVES

class Narrow : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(Narrow);

/// Values from all over the type's range.
template <class T>
T spread_out(int k) {
  return static_cast<T>(jumbled(k) * 1021 + k);
}

template <class Element>
auto vector_of(std::size_t count, Element element) {
  return tabulate(count, [&](int k, int, int, int) { return element(k); });
}

template <class T>
void expect_maps_and_views() {
  constexpr int kWidth = 37, kSize = 3 * kWidth;
  constexpr auto at = spread_out<T>;
  const Array<T> a = make(vector_of(kSize, at));
  const auto gives = [](const auto& found, auto element) { return is(found, vector_of(kSize, element)); };
  expect_all(
      gives(a * 3 - 7, [&](int k) { return at(k) * 3 - 7; }),
      gives(cast<T>(a + 100), [&](int k) { return static_cast<T>(at(k) + 100); }),
      gives(a > Array<T>(at(3)), [&](int k) { return at(k) > at(3); }),
      gives(min(a, reverse(a)), [&](int k) { return std::min(at(k), at(kSize - 1 - k)); }),
      gives(cond(a & 1, a, shift(a, X, -1)), [&](int k) { return at(k) % 2 != 0 ? at(k) : at((k + 1) % kSize); }),
      gives(reshape(transpose(reshape(a, {kWidth, 3})), kSize), [&](int k) { return at(k % 3 * kWidth + k / 3); }),
      gives(gather(a, a, Edge::Clamp), [&](int k) { return at(std::clamp<int>(at(k), 0, kSize - 1)); }));
}

TEST_P(Narrow, ElementsAreLoadedMovedAndStoredWithTheirSigns) {
  expect_maps_and_views<int8_t>();
  expect_maps_and_views<uint8_t>();
  expect_maps_and_views<int16_t>();
  expect_maps_and_views<uint16_t>();
}

TEST_P(Narrow, CastsSaturateFromRealNumbersAndWrapFromIntegers) {
  const Arrayf32 x = make({-1e9F, -1.5F, 200.9F, 70000.0F, kNan});
  const Arrayi64 n = make<std::int64_t>({-1, 128, 65537, INT64_MIN, 255});
  expect_all(is(cast<int8_t>(x), {-128, -1, 127, 127, 0}), is(cast<uint16_t>(x), {0, 0, 200, 65535, 0}),
             is(cast<int8_t>(n), {-1, -128, 1, 0, -1}),
             is(cast<uint16_t>(cast<int8_t>(n)), {65535, 65408, 1, 0, 65535}),
             is(cast<std::uint64_t>(cast<uint8_t>(n)), {255, 128, 1, 0, 255}),
             is(cast<uint8_t>(x > 0), {0, 0, 1, 1, 0}), is(cast<float>(cast<int16_t>(n)), {-1, 128, 1, 0, 255}),
             is(Arrayu8::index(0, 259).slice(X, 254, 259), {254, 255, 0, 1, 2}));
  expect_error<ArgumentError>([] { return Arrayu8(256); }, "the number 256 does not fit u8");
}

TEST_P(Narrow, ReductionsAndSortsSeeEveryElement) {
  std::vector<int16_t> values = vector_of(2051, spread_out<int16_t>);
  const Arrayi16 a = make(values);
  expect_all(is(sum(Arrayu16::full(70'000, 65535)), {70'000L * 65535}), is(min(a), {std::ranges::min(values)}),
             is(argmax(a), {std::ranges::max_element(values) - values.begin()}),
             is(max(make<int8_t>({2, 2}, {-128, -3, -128, -9}), Y), {-128, -3}));
  std::ranges::sort(values);
  expect_all(is(sort(a), values));
}

TEST_P(Narrow, WritesWrapAndTheLastOneWins) {
  const Arrayu8 at = make<uint8_t>({3, 200, 3, 4});
  Arrayi8 a = make(std::vector<int8_t>(201, 100));
  a[at] = make<int8_t>({1, -2, 3, -4});
  a[at] += make<int8_t>({100, 1, 100, -125});
  a(Range{5, 7}) += 30;
  a[7] -= 1;
  Values<int8_t> expected(201, 100);
  std::ranges::copy(Values<int8_t>{-53, 127, -126, -126, 99}, expected.begin() + 3);
  expected[200] = -1;
  expect_all(is(a, expected));
  expect_all(is(scatter_add(make<uint16_t>({65535, 7}), make({0, 0, 1}), 1), {1, 8}));
}

TEST_P(Narrow, LoopsCarryThem) {
  Arrayu8 own = make<uint8_t>({0, 250, 7});
  Arrayi16 mixed = make<int16_t>({1, -20000, 3});
  for_range(0, 10, [&](auto k) { own += k; }, own);
  for_range(0, 2, [&](auto) { mixed = mixed + shift(mixed, X, 1); }, mixed);
  Arrayi8 rolled = make<int8_t>({0, 1, 2});
  for (int k = 0; k < 40; ++k) rolled = max(cast<int8_t>(rolled + 3), Arrayi8(-k));
  Values<int8_t> expected{0, 1, 2};
  for (int8_t& value : expected) {
    for (int k = 0; k < 40; ++k) value = std::max(static_cast<int8_t>(value + 3), static_cast<int8_t>(-k));
  }
  expect_all(is(own, {45, 39, 52}), is(mixed, {-19993, -19995, 25540}), is(rolled, expected));
}

class NarrowCounts : public OnJit {};

TEST_F(NarrowCounts, AWriteToOneElementTakesNoOtherArray) {
  constexpr std::size_t kSize = 1 << 20;
  Arrayu8 image = Arrayu8::index(0, kSize);
  eval(image);
  image[make({9})] = 77;
  image[make({9})] += 200;
  eval(image);
  EXPECT_LT(peak_bytes(), kSize + kSize / 2);
  EXPECT_THAT(image.slice(X, 8, 11).to_vector(), testing::ElementsAre(8, 21, 10));
}

TEST(NarrowArrays, RunInTiles) {
  const Arrayi16 a = make({601, 403}, vector_of(601 * 403, spread_out<int16_t>));
  expect_tiles_agree([&] { return max(cast<uint8_t>(shift(a, Y, 1)), Arrayu8::index(Y, a.shape())); });
}

TEST(NarrowArrays, PrintAsNumbers) {
  std::ostringstream out;
  out << make<uint8_t>({65, 255}) << make<int8_t>({-128, 48});
  EXPECT_EQ(out.str(), "[65, 255][-128, 48]");
  EXPECT_EQ(fmt::format("{} {:02x}", make<int8_t>({65}), make<uint8_t>({10})), "[65] [0a]");
}

TEST(NarrowArrays, KeepTheirTypeInNumPysFiles) {
  const Scratch folder;
  const std::string path = folder / "a.npy";
  save_npy(path, make<int16_t>({-2, 300}));
  EXPECT_THAT(read_file(path), testing::HasSubstr("'<i2'"));
  EXPECT_THAT(read_file(path), testing::EndsWith("\xFE\xFF\x2C\x01"));
  expect_all(is(load_npy<int16_t>(path), {-2, 300}));
  expect_error<FileError>([&] { return load_npy<int8_t>(path); }, "element 1 is 300, which i8 cannot hold");
  save_npy(path, make<uint8_t>({255, 1}));
  EXPECT_THAT(read_file(path), testing::HasSubstr("'|u1'"));
  expect_all(is(load_npy<uint16_t>(path), {255, 1}));
}

TEST(NarrowArrays, ReachInlineKernelsThroughPointersOfTheirType) {
  constexpr const char* kMix = R"(
    __kernel void mix_up(__global short* out, __global const uchar* a, __global const char* b, __global const word* c,
                         __local int* spare) {
      const size_t i = get_global_id(0);
      out[i] = a[i] * b[i] + c[i] + (OFFSET > -1);
    })";
  Arrayi16 out = Arrayi16::zeros(2);
  const Arrayu8 a = make<uint8_t>({200, 3});
  // As before there were such arrays, a narrow Define is an int, and a narrow Local only gives a size.
  const auto call = [&](const auto& b) {
    CL(kMix, out, a, b, make<uint16_t>({40000, 1}), Local<short>(2), TypeAs<uint16_t>("word"),
       Define("OFFSET", uint16_t{5}));
  };
  call(make<int8_t>({-100, 2}));
  EXPECT_THAT(out.to_vector(), testing::ElementsAre(20001, 8));
  expect_error<ArgumentError>([&] { call(a); }, "points to char, but was given an array of u8");
}

}  // namespace
}  // namespace steep::test
