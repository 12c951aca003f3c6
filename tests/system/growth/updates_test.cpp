// A write to a few elements does not copy their array, and nothing else can tell that it was made in place.
#include <numeric>
#include <steep/opencl.hpp>
#include <steep/range.hpp>

#include "cost.hpp"

namespace steep::test {
namespace {

/// An evaluated array whose elements count from 0, and the same numbers on the host.
struct Counting {
  Counting(std::size_t width, std::size_t height)
      : a(index_u32(0, width, height) + static_cast<std::uint32_t>(width) * index_u32(1, width, height)),
        expected(width * height) {
    eval(a);
    std::iota(expected.begin(), expected.end(), 0U);
  }

  Arrayu32 a;
  Words expected;
};

class LargeArray : public OnEachEngine {
 protected:
  static constexpr std::size_t kWidth = 2048, kHeight = 2000, kBytes = kWidth * kHeight * sizeof(std::uint32_t);
  static constexpr std::int64_t kPasses = 40;

  Counting counting{kWidth, kHeight};
  Arrayu32& a = counting.a;
  Words& expected = counting.expected;

  std::uint32_t& expected_at(std::int64_t x, std::int64_t y) {
    return expected[static_cast<std::size_t>(y) * kWidth + static_cast<std::size_t>(x)];
  }

  /// Expects that the updates since the test began take no second array, and few launches and programs.
  void expect_in_place() {
    eval(a);
    EXPECT_LT(meter_.extra_bytes(), kBytes / 2);
    EXPECT_LE(stats().launches, 3U * kPasses);
    EXPECT_LE(stats().kernels_built, 3U);
    EXPECT_EQ(a.to_vector(), expected);
  }

  /// These take a host integer or a loop's counter.
  void update_point(const auto& k) { a(3 * k, k + 1) += a(5, k); }
  void update_row(const auto& k) { a(columns_, k + 1) = 3U * a(columns_, k) + 1U; }
  void update_row_by_range(const auto& k) { a(Range{}, k + 1) = 3U * a(Range{}, k) + 1U; }

  void expect_points_in_place() {
    for (std::int64_t k = 0; k < kPasses; ++k) expected_at(3 * k, k + 1) += expected_at(5, k);
    expect_in_place();
  }
  void expect_rows_in_place() {
    for (std::size_t k = 0; k < kPasses * kWidth; ++k) expected[k + kWidth] = 3 * expected[k] + 1;
    expect_in_place();
  }

 private:
  Arrayi64 columns_ = index_i64(0, kWidth);
  Meter meter_{GetParam()};
};
STEEP_ON_BOTH_ENGINES(LargeArray);

TEST_P(LargeArray, IsNotCopiedForWritesToElements) {
  for (std::size_t k = 0; k < kPasses; ++k) {
    a[1009 * k] = 1U;
    expected[1009 * k] = 1;
  }
  expect_in_place();
}

TEST_P(LargeArray, IsNotCopiedForWritesToElementsWithAnEvalAfterEach) {
  for (std::size_t k = 0; k < kPasses; ++k) {
    a[1009 * k] = 1U;
    eval(a);
    expected[1009 * k] = 1;
  }
  expect_in_place();
}

TEST_P(LargeArray, IsNotCopiedForAPointInEachPassOfAHostLoop) {
  for (std::int64_t k = 0; k < kPasses; ++k) update_point(k);
  expect_points_in_place();
}

TEST_P(LargeArray, IsNotCopiedForAPointInEachPassOfAForRange) {
  const auto body = [&](auto k) { update_point(k); };
  for_range(0, kPasses, body, a);
  expect_points_in_place();
}

TEST_P(LargeArray, IsNotCopiedForARowInEachPassOfAHostLoop) {
  for (std::int64_t k = 0; k < kPasses; ++k) update_row(k);
  expect_rows_in_place();
}

TEST_P(LargeArray, IsNotCopiedForARowInEachPassOfAForRange) {
  const auto body = [&](auto k) { update_row(k); };
  for_range(0, kPasses, body, a);
  expect_rows_in_place();
}

TEST_P(LargeArray, IsNotCopiedForASliceInEachPassOfAHostLoop) {
  for (std::size_t k = 0; k < kPasses; ++k) a = with_slice(a, Axis::Y, k + 1, 3U * a.slice(Axis::Y, k, k + 1) + 1U);
  expect_rows_in_place();
}

TEST_P(LargeArray, IsNotCopiedForARangeInEachPassOfAHostLoop) {
  for (std::int64_t k = 0; k < kPasses; ++k) update_row_by_range(k);
  expect_rows_in_place();
}

TEST_P(LargeArray, IsNotCopiedForARangeInEachPassOfAForRange) {
  const auto body = [&](auto k) { update_row_by_range(k); };
  for_range(0, kPasses, body, a);
  expect_rows_in_place();
}

using Writes = OnEachEngine;
STEEP_ON_BOTH_ENGINES(Writes);

TEST_P(Writes, InEachPassOfAWhileLoopCopyNothing) {
  constexpr std::size_t kSize = 4'000'000;
  Counting counting(kSize, 1);
  const Meter meter(GetParam());
  Arrayi64 k = 0;
  const auto body = [&] {
    counting.a[k + 1] += counting.a[k];
    k += 1;
  };
  while_loop([&] { return k < 40; }, body, counting.a, k);
  eval(counting.a);
  EXPECT_LT(meter.extra_bytes(), kSize * sizeof(std::uint32_t) / 2);
  for (std::size_t pass = 0; pass < 40; ++pass) counting.expected[pass + 1] += counting.expected[pass];
  EXPECT_EQ(counting.a.to_vector(), counting.expected);
}

TEST_P(Writes, ToHostDataCopyItOnlyOnce) {
  Floats expected(4'000'000, 2);
  Arrayf32 a = make(expected);
  const Meter meter(GetParam());
  for (std::size_t k = 0; k < 40; ++k) {
    a[1009 * k] = 1;
    expected[1009 * k] = 1;
  }
  eval(a);
  EXPECT_LE(meter.extra_bytes(), 2 * expected.size() * sizeof(float) + 4 * kMegabyte);
  EXPECT_EQ(a.to_vector(), expected);
}

TEST_P(Writes, FillAVectorOneByOneWithoutACopyForEach) {
  const Floats expected = jumbled_floats(10'000);
  const Meter meter(GetParam());
  Arrayf32 a = zeros_f32(expected.size());
  for (std::size_t k = 0; k < expected.size(); ++k) a[k] = expected[k];
  EXPECT_EQ(a.to_vector(), expected);
  // The interpreter's figure includes the graph and the trace. The copies would take 400 MB.
  EXPECT_LT(meter.extra_bytes(), GetParam() == Engine::Jit ? kMegabyte : 64 * kMegabyte);
  EXPECT_LE(stats().kernels_built, 3U);
}

TEST_P(Writes, OfFourTimesTheRowsCostFourTimesAsMuch) {
  constexpr std::size_t kWidth = 2048;
  const auto cost_of_rows = [](std::size_t rows) {
    Words expected(kWidth * rows);
    std::iota(expected.begin(), expected.end(), 0U);
    const Meter meter(GetParam());
    Arrayu32 a = zeros_u32(kWidth, rows);
    for (std::size_t y = 0; y < rows; ++y)
      a = with_slice(a, Axis::Y, y, index_u32(0, kWidth) + static_cast<std::uint32_t>(y * kWidth));
    eval(a);
    const std::uint64_t room = GetParam() == Engine::Jit ? kMegabyte : 6 * kMegabyte;
    EXPECT_LE(meter.extra_bytes(), expected.size() * sizeof(std::uint32_t) + room) << "for " << rows << " rows";
    EXPECT_EQ(a.to_vector(), expected);
    return stats();
  };
  const Stats few = cost_of_rows(400), many = cost_of_rows(1600);
  EXPECT_LE(few.kernels_built, 3U);
  EXPECT_EQ(many.kernels_built, 0U);
  EXPECT_LE(many.launches, 4 * few.launches + 8);
}

/// Adds 1 to the first eight elements, in each way that may write in place.
void add_ones_at_once(Arrayu32& a) { a[index_i64(0, 8)] += 1U; }
void add_ones_by_slice(Arrayu32& a) { a = with_slice(a, Axis::X, 0, a.slice(Axis::X, 0, 8) + 1U); }
void add_ones_by_host_loop(Arrayu32& a) {
  for (int k = 0; k < 8; ++k) a[k] += 1U;
}
void add_ones_by_for_range(Arrayu32& a) {
  const auto body = [&](auto k) { a[k] += 1U; };
  for_range(0, 8, body, a);
}
constexpr std::array kWaysToAddOnes{add_ones_at_once, add_ones_by_slice, add_ones_by_host_loop, add_ones_by_for_range};

Words with_ones_added(Words values) {
  for (std::size_t k = 0; k < 8; ++k) values[k] += 1;
  return values;
}

using OldValues = OnEachEngine;
STEEP_ON_BOTH_ENGINES(OldValues);

TEST_P(OldValues, StayInACopy) {
  for (const auto add_ones : kWaysToAddOnes) {
    auto [a, before] = Counting(100, 1);
    const Arrayu32 copy = a;
    add_ones(a);
    EXPECT_EQ(a.to_vector(), with_ones_added(before));
    EXPECT_EQ(copy.to_vector(), before);
  }
}

TEST_P(OldValues, StayInAViewThatHasNotBeenRead) {
  for (const auto add_ones : kWaysToAddOnes) {
    auto [a, before] = Counting(100, 1);
    const Arrayu32 reshaped = reshape(a, {10, 10});
    add_ones(a);
    EXPECT_EQ(a.to_vector(), with_ones_added(before));
    EXPECT_EQ(reshaped.to_vector(), before);
  }
}

TEST_P(OldValues, StayInAnEvaluatedViewOfTheWholeArray) {
  for (const auto add_ones : kWaysToAddOnes) {
    auto [a, before] = Counting(100, 1);
    const Arrayu32 reshaped = reshape(a, {10, 10});
    eval(reshaped);
    add_ones(a);
    EXPECT_EQ(a.to_vector(), with_ones_added(before));
    EXPECT_EQ(reshaped.to_vector(), before);
  }
}

TEST_P(OldValues, StayInACopyFromTheMiddleOfALoop) {
  auto [a, expected] = Counting(100, 1);
  Arrayu32 copy;
  Words expected_copy;
  for (std::size_t k = 0; k < 20; ++k) {
    a[k + 1] += a[k];
    expected[k + 1] += expected[k];
    if (k != 9) continue;
    copy = a;
    expected_copy = expected;
  }
  EXPECT_EQ(a.to_vector(), expected);
  EXPECT_EQ(copy.to_vector(), expected_copy);
}

TEST_P(OldValues, AreWhatAnOverlappingWriteReads) {
  constexpr std::size_t kSize = 50'000;
  auto [a, expected] = Counting(kSize, 1);
  a = with_slice(a, Axis::X, 1, a.slice(Axis::X, 0, kSize - 1));
  std::shift_right(expected.begin(), expected.end(), 1);
  EXPECT_EQ(a.to_vector(), expected);
  a = with_slice(a, Axis::X, 1, reverse(a.slice(Axis::X, 1, kSize)));
  std::reverse(expected.begin() + 1, expected.end());
  EXPECT_EQ(a.to_vector(), expected);
}

TEST_P(OldValues, DoNotLingerOnTheHostAfterARead) {
  auto [a, expected] = Counting(100, 1);
  for (int round = 0; round < 3; ++round) {
    EXPECT_EQ(a.to_vector(), expected);
    EXPECT_EQ(a[3].read_scalar(), expected[3]);
    add_ones_at_once(a);
    eval(a);
    expected = with_ones_added(expected);
  }
}

using SharedBuffers = OnEachEngine;
STEEP_ON_BOTH_ENGINES(SharedBuffers);

Words contents_of(cl_mem buffer, std::size_t count) {
  Words values(count);
  EXPECT_EQ(clEnqueueReadBuffer(opencl::queue(), buffer, CL_TRUE, 0, count * sizeof(std::uint32_t), values.data(), 0,
                                nullptr, nullptr),
            CL_SUCCESS);
  return values;
}

TEST_P(SharedBuffers, AreNeverWrittenOnceAdopted) {
  Words before = jumbled_words(100);
  for (const auto add_ones : kWaysToAddOnes) {
    cl_mem buffer = clCreateBuffer(opencl::context(), CL_MEM_COPY_HOST_PTR, before.size() * sizeof(std::uint32_t),
                                   before.data(), nullptr);
    Arrayu32 a = opencl::adopt<std::uint32_t>(buffer, before.size());
    add_ones(a);
    EXPECT_EQ(a.to_vector(), with_ones_added(before));
    EXPECT_EQ(contents_of(buffer, before.size()), before);
    clReleaseMemObject(buffer);
  }
}

TEST_P(SharedBuffers, AreNeverWrittenWhileBorrowed) {
  for (const auto add_ones : kWaysToAddOnes) {
    auto [a, before] = Counting(100, 1);
    const opencl::Borrowed buffer = opencl::borrow(a);
    add_ones(a);
    EXPECT_EQ(a.to_vector(), with_ones_added(before));
    EXPECT_EQ(contents_of(buffer.get(), before.size()), before);
  }
}

TEST_P(SharedBuffers, AreNeverWrittenWhileBorrowedToWrite) {
  for (const auto add_ones : kWaysToAddOnes) {
    auto [a, before] = Counting(100, 1);
    const opencl::Borrowed buffer = opencl::borrow_to_write(a);
    add_ones(a);
    EXPECT_EQ(a.to_vector(), with_ones_added(before));
    EXPECT_EQ(contents_of(buffer.get(), before.size()), before);
  }
}

}  // namespace
}  // namespace steep::test
