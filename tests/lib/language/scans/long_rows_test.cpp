// The scan and the sort that a GPU has for long rows. In the CPU shape, the same tests reach the CPU's own.
#include <algorithm>
#include <numeric>
#include <steep/numeric.hpp>

#include "tests/lib/language/scans/in_order.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/ways.hpp"

namespace steep::test {
namespace {

bool has_gpu_shape() { return detail::require_jit()->runner().target().gpu; }

template <class T, class Combine>
std::vector<T> scanned_rows(const std::vector<T>& values, std::ptrdiff_t width, Combine combine) {
  std::vector<T> all;
  for (auto row = values.begin(); row != values.end(); row += width)
    std::ranges::copy(scanned(std::vector(row, row + width), combine), std::back_inserter(all));
  return all;
}

TEST(LongRows, AScanKeepsItsOrderHoweverItsGroupsWait) {
  const UseEngine engine(Engine::Jit);
  const std::vector<float> values = around<float>(0.1, 1, 2'140'007);
  const std::vector<float> sums = scanned(values, std::plus());
  const Arrayf32 a = make(values);
  // With no patience, a group gives up whenever another is late.
  for (const LoopSettings& waits : {LoopSettings{.groups = 3}, {.groups = 1}, {.groups = 64, .patience = 0}}) {
    const UseLoopSettings settings(waits);
    reset_stats();
    EXPECT_TRUE(cumsum(a).to_vector() == sums) << waits.groups << " groups";
    EXPECT_TRUE(!has_gpu_shape() || stats().launches == 2);
  }
}

TEST(LongRows, AScanLooksBackThroughFourLevels) {
  const UseEngine engine(Engine::Jit);
  const UseLoopSettings settings({.groups = 2});
  const Arrayi32 positions = index_i32(0, (1 << 25) + (1 << 20) + 70'001);
  EXPECT_TRUE(all_of(cumsum(2 * (positions & 1)) == ((positions + 1) & -2)).read_scalar());
}

TEST(LongRows, EachRowIsScannedByItself) {
  const UseEngine engine(Engine::Jit);
  const UseLoopSettings settings({.groups = 3});
  for (const Shape shape : {Shape(1025, 7), Shape(4096, 3), Shape(70'003, 3)}) {
    const auto width = static_cast<std::ptrdiff_t>(shape.width);
    const std::vector<double> factors = around<double>(1, 0.01, shape.size());
    const std::vector<std::int64_t> terms = around<std::int64_t>(0, 1e12, shape.size());
    expect_all(is(cumprod(make(shape, factors)), shape, scanned_rows(factors, width, std::multiplies())),
               is(cumsum(make(shape, terms)), shape, scanned_rows(terms, width, std::plus())));
  }
}

TEST(LongRows, SortsAreStableWithNanLastAndEqualZeros) {
  const UseEngine engine(Engine::Jit);
  const Shape shape(40'001, 3);
  const std::array specials{kNan, -0.0F, kInf, 0.0F, -kNan, -kInf, 1e-42F};
  std::vector<float> values = around<float>(0, 1e6, shape.size()), sorted;
  for (std::size_t k = 0; k < values.size(); k += 3) values[k] = k % 2 == 0 ? values[k / 7] : specials[k % 7];
  std::vector<std::int64_t> order;
  for (const float* row = values.data(); row != values.data() + values.size(); row += shape.width) {
    std::vector<std::int64_t> own(shape.width);
    std::iota(own.begin(), own.end(), 0);
    std::ranges::stable_sort(own, [row](std::int64_t a, std::int64_t b) {
      return std::isnan(row[b]) ? !std::isnan(row[a]) : row[a] < row[b];
    });
    for (const std::int64_t from : own) sorted.push_back(row[order.emplace_back(from)]);
  }
  const Arrayf32 a = make(shape, values);
  expect_all(is(argsort(a), shape, order), is(sort(a), shape, sorted));
}

TEST(LongRows, ASortOfWideKeysTakesSeveralTilesInEachStretch) {
  const UseEngine engine(Engine::Jit);
  // Multiplying by a number that shares no factor with the count shuffles the positions.
  constexpr std::int64_t kCount = 4'200'001;
  const Arrayi64 positions = Arrayi64::index(Axis::X, kCount);
  const auto key = [](const Arrayi64& at) { return (at - kCount / 2) * 4'000'000'000'003; };
  EXPECT_TRUE(all_of(sort(key(positions * 1'000'003 % kCount)) == key(positions)).read_scalar());
}

}  // namespace
}  // namespace steep::test
