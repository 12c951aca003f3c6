// PeakStream's idioms, in a program that also says `using namespace std`.
#include <algorithm>
#include <cfenv>
#include <cmath>

#include "tests/support/engines.hpp"

using namespace std;
using namespace steep;

namespace {

using Idioms = test::OnEachEngine;

TEST_P(Idioms, APayoffTakesAnIntegerZero) {
  const Arrayf32 S = make({60.0f, 70.0f});
  const double strike = 65;
  static_assert(is_same_v<decltype(max(0, S - strike)), Arrayf32>);
  EXPECT_THAT(max(0, S - strike).to_vector(), testing::ElementsAre(0, 5));
  EXPECT_THAT(max(S, S - strike).to_vector(), testing::ElementsAre(60, 70));
}

TEST_P(Idioms, AComparisonCountsAsOnesAndZeros) {
  const size_t N = 4;
  const Arrayf32 d = make({0.5f, 1.0f, 1.5f, 0.0f});
  const Arrayf32 inside = (d <= 1.0f);
  EXPECT_EQ((4.0f * sum(inside) / N).read_scalar(), 3);
}

TEST_P(Idioms, AUniformDrawTakesWidthHeightAndRange) {
  const int N = 1000;
  RNGf32 G(RNG_DEFAULT, 271828);
  const Arrayf32 X = rng_uniform_make(G, N, 1, 0.0, 1.0);
  EXPECT_EQ(X.shape(), Shape(N));
  EXPECT_THAT(X.to_vector(), testing::Each(testing::AllOf(testing::Ge(0), testing::Lt(1))));
}

TEST_P(Idioms, MismatchedShapesThrowAtTheirLine) {
  test::expect_error<ShapeError>([] { return zeros_f32(3, 2) + zeros_f32(4, 2); }, "add: the shapes 3 x 2 and 4 x 2");
  test::expect_error<ShapeError>([] { return matmul(zeros_f32(3, 2), zeros_f32(4)); },
                                 "the matrix is 3 wide but the vector has 4 elements");
}

TEST_P(Idioms, TheThreadsRoundingModeChangesNothingAndIsKept) {
  const Arrayf32 one = make({1.0f});
  fesetround(FE_DOWNWARD);
  const float third = (one / 3).read_scalar(), tenth = (one * 0.1).read_scalar();
  const int mode = fegetround();
  fesetround(FE_TONEAREST);
  EXPECT_EQ(mode, FE_DOWNWARD);
  EXPECT_EQ(third, 0x1.555556p-2f);
  EXPECT_EQ(tenth, 0x1.99999ap-4f);
}

STEEP_ON_BOTH_ENGINES(Idioms);

// On NVIDIA's driver the first of these looks like a result that has not arrived.
TEST(Reading, AnyBitsComeBackAsASingleResult) {
  const UseEngine jit(Engine::Jit);
  for (const std::uint64_t bits : {0xa5c3'96e1'd2b4'87f5UL, 0UL, ~0UL, 0xa5c3'96e1'd2b4'87f5UL}) {
    EXPECT_EQ(max(Arrayu64::full(100, bits)).read_scalar(), bits);
    EXPECT_EQ(max(Arrayu32::full(100, bits & UINT32_MAX)).read_scalar(), bits & UINT32_MAX);
  }
}

}  // namespace
