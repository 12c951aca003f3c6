// A loop that touches 1% of a host array uploads at most 2% of it.
#include <numeric>

#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

class Touching : public OnJit {
 protected:
  static constexpr int kSize = 1'000'000, kTouched = kSize / 100;

  Touching() {
    std::iota(values.begin(), values.end(), 0);
    a = make(values);
  }
  ~Touching() override { EXPECT_LE(stats().bytes_uploaded, sizeof(int) * kSize / 50); }

  std::vector<int> values = std::vector<int>(kSize);
  Arrayi32 a, out = Arrayi32::zeros(kTouched);
};

TEST_F(Touching, ABlockWithItsNeighbours) {
  parallel_for(kTouched, [&](auto i) { out[i] = a[i + 499'999] + a[i + 500'000] + a[i + 500'001]; });
  EXPECT_EQ(out.to_vector(), tabulate(kTouched, [](int i, int, int, int) { return 3 * (i + 500'000); }));
}

TEST_F(Touching, AStrideBackwards) {
  parallel_for(kTouched, [&](auto i) { out[i] = a[kSize - 1 - 100 * i]; });
  EXPECT_EQ(out.to_vector(), tabulate(kTouched, [](int i, int, int, int) { return kSize - 1 - 100 * i; }));
}

TEST_F(Touching, ASquareOfAMatrixFromALoop) {
  const Arrayi32 matrix = make({1000, 1000}, values);
  Arrayi32 sums = 0;
  parallel_for(100, [&](auto x) { for_range(200, 300, [&](auto y) { sums += matrix(x + 5, y); }, sums); });
  EXPECT_EQ(sums.to_vector(), tabulate(100, [](int x, int, int, int) { return 100 * (x + 5) + 24'950'000; }));
}

TEST_F(Touching, ByWritingABlockOrAStride) {
  const Arrayi32 before = a;
  parallel_for(kTouched / 2, [&](auto i) {
    a[100 * i + 1] += 7;
    a[600'000 + i] = -1;
  });
  for (std::size_t i = 0; i < kTouched / 2; ++i) values[100 * i + 1] += 7, values[600'000 + i] = -1;
  EXPECT_EQ(a.to_vector(), values);
  EXPECT_EQ(before.to_vector()[1], 1);
}

TEST_F(OnJit, AnArrayThatIsTouchedAgainAndAgainGoesUpWholeOnce) {
  const Arrayi32 a = make(std::vector<int>(100'000, 1));
  for (int round = 0; round < 100; ++round) EXPECT_EQ(sum(a.slice(Axis::X, 0, 10'000)).read_scalar(), 10'000);
  EXPECT_EQ(stats().bytes_uploaded, 2 * a.size() * sizeof(int));
}

}  // namespace
}  // namespace steep::test
