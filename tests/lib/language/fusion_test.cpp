// What expressions cost on the device, in launches and memory.
#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

class Fusion : public OnJit {
 protected:
  /// Host data that the device already holds.
  static Arrayf32 on_device(const Shape& shape) {
    Arrayf32 a = jumbled_array<float>(shape) + 0;
    eval(a);
    finish();
    return a;
  }

  struct Cost {
    std::uint64_t launches, bytes;
  };
  template <class... T>
  static Cost cost_of(const Array<T>&... results) {
    reset_stats();
    const std::uint64_t held = stats().peak_device_bytes;
    eval(results...);
    finish();
    return {stats().launches, stats().peak_device_bytes - held};
  }
};

constexpr std::size_t kSide = 1024, kBytes = kSide * kSide * sizeof(float);

TEST_F(Fusion, SeveralReductionsOfOneInputShareOnePass) {
  const Arrayf32 a = on_device(kSide * kSide);
  const Cost one = cost_of(sum(a));
  const Arrayf32 x = exp(a / 50);
  const Cost several = cost_of(sum(x), min(x), argmax(x), mean(x), variance(x));
  EXPECT_LE(one.launches, 2U);
  EXPECT_EQ(several.launches, one.launches);
  EXPECT_LT(several.bytes, kBytes / 10);
}

TEST_F(Fusion, AFivePointStencilIsOneLaunch) {
  const Arrayf32 a = on_device({kSide, kSide});
  const Arrayf32 laplacian = shift(a, Axis::X, 1) + shift(a, Axis::X, -1, Edge::Zero) +
                             shift(a, Axis::Y, 1, Edge::Clamp) + shift(a, Axis::Y, -1) - 4 * a;
  const Cost cost = cost_of(laplacian);
  EXPECT_EQ(cost.launches, 1U);
  EXPECT_EQ(cost.bytes, kBytes);
  expect_all(is(laplacian, a.shape(), tabulate(a.shape(), [](int x, int y, int, int) {
                  return static_cast<float>(jumbled((x + 1023) % 1024, y) + (x < 1023 ? jumbled(x + 1, y) : 0) +
                                            jumbled(x, std::max(y - 1, 0)) + jumbled(x, (y + 1) % 1024) -
                                            4 * jumbled(x, y));
                })));
}

TEST_F(Fusion, ViewsCopyNothing) {
  const Arrayf32 a = on_device({kSide, kSide});
  const Arrayf32 turned = transpose(a), half = reverse(turned).slice(Axis::Y, 0, kSide, 2);
  const Arrayf32 whole = reshape(spread(shift(half, Axis::X, 5), {kSide, kSide / 2, 2}), {kSide, kSide});
  const Cost cost = cost_of(whole + turned);
  EXPECT_EQ(cost.launches, 1U);
  EXPECT_EQ(cost.bytes, kBytes);
}

TEST_F(Fusion, AnNBodySumAllocatesInProportionToN) {
  const int n = 4096;
  const Arrayf32 x = on_device(n), y = reverse(x);
  const Arrayf32 dx = x - transpose(x), dy = y - transpose(y);
  const Arrayf32 inverse = rsqrt(dx * dx + dy * dy + 1), cube = inverse * inverse * inverse;
  const Cost cost = cost_of(sum(dx * cube, Axis::X), sum(dy * cube, Axis::X));
  EXPECT_LE(cost.launches, 2U);
  EXPECT_LE(cost.bytes, 64 * sizeof(float) * n);
}

TEST_F(Fusion, AMatrixVectorProductStoresNoMatrix) {
  const Arrayf32 a = on_device({kSide, kSide}), x = on_device(kSide);
  EXPECT_LT(cost_of(matmul(a * 2, x), matmul(transpose(a), x)).bytes, kBytes / 10);
}

TEST_F(Fusion, AReductionCanCoverMoreThanTwoToThe32Elements) {
  const std::int64_t count = (std::int64_t{1} << 32) + 5;
  expect_all(is(sum(Arrayf64::full(count, 1)), {0x1p32 + 5}), is(max(Arrayi64::index(Axis::X, count)), {count - 1}));
  EXPECT_LT(stats().peak_device_bytes, 64 * kBytes);
}

}  // namespace
}  // namespace steep::test
