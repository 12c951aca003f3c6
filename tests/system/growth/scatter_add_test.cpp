// What a scatter_add of real numbers costs follows its values, and not its array.
#include <steep/range.hpp>

#include "cost.hpp"

namespace steep::test {
namespace {

class SumsIntoALargeArray : public OnEachEngine {
 protected:
  static constexpr std::size_t kSize = 4'000'000, kBytes = kSize * sizeof(float);
  static constexpr int kPasses = 20;

  SumsIntoALargeArray() { eval(field_); }

  /// Each pass adds `count` ones, two at each of its places.
  void expect_in_place(int count, std::uint64_t launches_in_pass) {
    const Arrayi32 places =
        make(tabulate(static_cast<std::size_t>(count), [](int k, int, int, int) { return k / 2 * 397; }));
    const Meter meter(GetParam());
    for (int pass = 0; pass < kPasses; ++pass) field_[places + pass] += 1;
    eval(field_);
    EXPECT_LT(meter.extra_bytes(), kBytes / 2);
    // The check of the indices may take one more in each pass.
    EXPECT_LE(stats().launches, (launches_in_pass + 1) * kPasses + 1);
    EXPECT_LE(stats().kernels_built, 2U);

    Floats expected(kSize, 1);
    for (const int place : places.to_vector()) {
      for (std::size_t pass = 0; pass < kPasses; ++pass) ++expected[static_cast<std::size_t>(place) + pass];
    }
    EXPECT_EQ(field_.to_vector(), expected);
  }

 private:
  Arrayf32 field_ = make(Floats(kSize, 1)) * 1;
};
STEEP_ON_BOTH_ENGINES(SumsIntoALargeArray);

TEST_P(SumsIntoALargeArray, OfAFewValuesTakeOneLaunchAndNoCopy) { expect_in_place(100, 1); }

TEST_P(SumsIntoALargeArray, OfThousandsOfValuesTakeMemoryOnlyForThose) { expect_in_place(10'000, 5); }

using DistinctSums = OnJit;

TEST_F(DistinctSums, TakeOneLaunchAndNoTable) {
  constexpr std::size_t kSize = 3'000'000;
  Arrayf32 a = 2 * index_f32(0, kSize);
  eval(a);
  const Meter meter(Engine::Jit);
  a(Range{0, kSize, 3}) += 1;
  eval(a);
  EXPECT_EQ(stats().launches, 1U);
  EXPECT_LT(meter.extra_bytes(), kSize);
  EXPECT_EQ(a.slice(Axis::X, 2, 6).to_vector(), (Floats{4, 7, 8, 10}));
}

}  // namespace
}  // namespace steep::test
