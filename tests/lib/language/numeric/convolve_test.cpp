// convolve, with few taps and with many.
#include "tests/lib/language/numeric/common.hpp"

namespace steep::test {
namespace {

class Convolution : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(Convolution);

/// The data are sevenths, so that the order of the terms shows.
Check<float> is_convolved(const Shape& shape, const Shape& taps, Edge edge) {
  const auto seventh = [](int x, int y, int z, int item) { return static_cast<float>(jumbled(x, y, z, item)) / 7; };
  const auto offsets = tabulate({taps.width, taps.height, taps.depth}, [](auto... k) { return std::array{k...}; });
  Shape result = shape;
  result.batch = std::max(shape.batch, taps.batch);
  const auto expected = tabulate(result, [&](int x, int y, int z, int item) {
    float total = 0;
    for (const std::array<int, 4>& k : offsets) {
      const auto read = [&](Axis axis, int at) {
        return position_read(at + static_cast<int>(taps[axis] - 1) / 2 - k[static_cast<std::size_t>(axis)], shape[axis],
                             edge);
      };
      if (std::min({read(X, x), read(Y, y), read(Z, z)}) < 0) continue;
      total = std::fma(seventh(k[0], k[1], k[2], taps.batch > 1 ? item : 0),
                       seventh(read(X, x), read(Y, y), read(Z, z), shape.batch > 1 ? item : 0), total);
    }
    return total;
  });
  return is(convolve(make(shape, tabulate(shape, seventh)), make(taps, tabulate(taps, seventh)), edge), result,
            expected);
}

TEST(Convolve, IsCentredAsInSciPy) {
  const Arrayi32 a = make({1, 2, 3, 4});
  expect_all(is(convolve(a, make({1, 10, 100})), {12, 123, 234, 340}), is(convolve(a, make({1, 10})), {1, 12, 23, 34}),
             is(convolve(make<std::uint8_t>({200, 250}), make<std::int8_t>({-1, 2, 0})), {150, 500}));
}

TEST(Convolve, TakesTapsOfAnyShapeAtEachEdge) {
  const UseEngine engine(Engine::Interpreter);
  for (const Edge edge : kEdges) {
    for (const Shape taps : {Shape(1), {4, 1}, {1, 3}, {2, 3, 4}, {3, 1, 1, 2}, {40, 1}, {1, 29}, {4, 3, 5, 2}})
      expect_all(is_convolved({7, 5, 3}, taps, edge), is_convolved({6, 1, 1, 2}, taps, edge),
                 is_convolved(1, taps, edge));
  }
}

TEST_P(Convolution, AddsItsTermsInTheOrderOfTheTaps) {
  expect_all(is_convolved({37, 5}, {3, 2}, Edge::Zero), is_convolved({37, 5}, 31, Edge::Wrap),
             is_convolved({21, 5, 3}, {4, 3, 3, 2}, Edge::Clamp));
}

TEST(Convolve, NeedsATapAndBatchesThatBroadcast) {
  expect_error<ShapeError>([] { return convolve(ones_f32(3), Arrayf32()); }, "convolve: the shape 0 has no taps");
  expect_error<ShapeError>([] { return convolve(Arrayf32::full({1, 1, 1, 2}, 0), Arrayf32::full({1, 1, 1, 3}, 0)); },
                           "convolve: the shapes");
  expect_fault(convolve(Arrayf32(), faulty(3), Edge::Wrap));
  expect_fault(convolve(ones_f32(4), faulty(30)));
}

TEST(Convolve, HasDerivativesByBothOperands) {
  for (const Edge edge : kEdges) {
    for (const Shape taps : {Shape(3, 2), Shape(6, 5)}) {
      const auto f = [&](const A& a) {
        return convolve(a, a.slice(X, 0, taps.width).slice(Y, 0, taps.height) - 0.7, edge);
      };
      expect_first_order(f, scattered_numbers({7, 5}));
      expect_second_order(f, scattered_numbers({7, 5}));
    }
  }
}

TEST_P(Convolution, StepsInALoopAsOnTheHost) {
  const Arrayi32 few = make({1, -2, 1}), many = jumbled_array<std::int32_t>(28);
  Arrayi32 looped = jumbled_array<std::int32_t>(50), stepped = looped;
  for_range(0, 3, [&](auto) { looped = convolve(convolve(looped, few), many) % 9; }, looped);
  const std::vector<std::int32_t> found = looped.to_vector();
  const UseEngine reference(Engine::Interpreter);
  for (int k = 0; k < 3; ++k) stepped = make((convolve(convolve(stepped, few), many) % 9).to_vector());
  EXPECT_EQ(found, stepped.to_vector());
}

class ConvolutionCounts : public OnJit {
 protected:
  static constexpr std::size_t kElements = 20'000, kBytes = kElements * sizeof(float);
  const Arrayf32 signal = jumbled_array<float>(kElements);
};

TEST_F(ConvolutionCounts, FewTapsFuseWithWhatFollows) {
  eval(abs(convolve(jumbled_array<float>({100, 90}), jumbled_array<float>({3, 3}))) + 1);
  EXPECT_EQ(stats().launches, 1U);
}

TEST_F(ConvolutionCounts, MoreTapsBuildNothingAndTakeNoMoreMemory) {
  eval(convolve(signal, jumbled_array<float>(50)));
  reset_stats();
  eval(convolve(signal, jumbled_array<float>(1001)));
  EXPECT_EQ(stats().kernels_built + stats().kernels_loaded, 0U);
  // The first launch pads the signal.
  EXPECT_EQ(stats().launches, 2U);
  EXPECT_LE(peak_bytes(), 4 * kBytes);
}

TEST_F(ConvolutionCounts, TheGradientOfManyTapsKeepsNoArrayForEach) {
  const auto energy = [](const Arrayf32& a, const Arrayf32& taps) { return norm(convolve(a, taps)); };
  expect_same_bits([&] {
    const auto found = gradient(energy, signal, jumbled_array<float>(100));
    return concat({found.by[0], found.by[1]}, X);
  });
  EXPECT_LE(peak_bytes(), 16 * kBytes);
}

TEST(Convolve, RunsInTiles) {
  const Arrayf32 image = jumbled_array<float>({301, 403});
  expect_tiles_agree([&] { return convolve(image, jumbled_array<float>({2, 3}), Edge::Clamp); });
  expect_tiles_agree([&] { return convolve(image, jumbled_array<float>({5, 6})); });
}

}  // namespace
}  // namespace steep::test
