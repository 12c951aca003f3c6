// Vectors and std::arrays of arrays as a loop's state, against the same bodies on host numbers.
#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

class ListsOfState : public OnEachEngine {
 protected:
  static std::vector<int> numbers_in(const std::vector<Arrayi32>& arrays) {
    eval(arrays);
    std::vector<int> numbers;
    numbers.reserve(arrays.size());
    for (const Arrayi32& array : arrays) numbers.push_back(array.read_scalar());
    return numbers;
  }

  /// `pass` takes two vectors, of ints or of arrays.
  template <class Pass>
  static void expect_like_a_host_loop(Pass pass) {
    std::vector<int> a{1, 2, 3}, b{40, 50, 60};
    std::vector<Arrayi32> counted_a(a.begin(), a.end()), counted_b(b.begin(), b.end());
    std::vector<Arrayi32> tested_a = counted_a, tested_b = counted_b;
    for (int k = 0; k < 5; ++k) pass(a, b);
    for_range(0, 5, [&](auto) { pass(counted_a, counted_b); }, counted_a, counted_b);
    Arrayi32 k = 0;
    while_loop([&] { return k < 5; }, [&] { pass(tested_a, tested_b), k += 1; }, tested_a, k, tested_b);
    EXPECT_EQ(numbers_in(counted_a), a);
    EXPECT_EQ(numbers_in(counted_b), b);
    EXPECT_EQ(numbers_in(tested_a), a);
    EXPECT_EQ(numbers_in(tested_b), b);
  }
};
STEEP_ON_BOTH_ENGINES(ListsOfState);

TEST_P(ListsOfState, ABodyMaySwapAndRotateElements) {
  expect_like_a_host_loop([](auto& a, auto& b) {
    std::rotate(a.begin(), a.begin() + 1, a.end());
    std::swap(a[0], b[2]);
    b[0] += a[1];
  });
}

TEST_P(ListsOfState, ABodyMayReplaceSwapAndRebuildVectors) {
  expect_like_a_host_loop([](auto& a, auto& b) {
    auto next = a;
    next[1] += b[0];
    a = std::move(next);
    b.reserve(2 * b.capacity());
    b.push_back(b[0] + a[1]);
    b.erase(b.begin());
    a.swap(b);
  });
  expect_like_a_host_loop([](auto& a, auto& b) {
    const auto total = a[0] + a[2] + b[1];
    a.pop_back();
    a.push_back(total);
  });
}

TEST_P(ListsOfState, AStdArrayAndReferencesToItsElementsAreOneState) {
  std::array<Arrayi32, 2> pair{make({0, 2}), 1};
  std::array<Arrayf32, 0> none;
  std::vector<Arrayf64> empty;
  Arrayi32& older = pair[0];
  for_range(0, 10, [&](auto) { older += pair[1], std::swap(pair[0], pair[1]); }, pair, none, empty);
  expect_all(is(pair[0], {55, 123}), is(pair[1], {89, 199}));
}

TEST_P(ListsOfState, AReplacedVectorMayChangeItsShapesAndBeInNestedLoops) {
  std::vector<Arrayi32> v{1, 0};
  const auto grow = [&](auto) { v = std::vector{concat({v[0], v[1]}, Axis::X), Arrayi32(v[1] + 1)}; };
  for_range(0, 6, grow, v);
  expect_all(is(v[0], {1, 0, 1, 2, 3, 4, 5}), is(v[1], {6}));

  const auto inner = [&](auto) { v = std::vector{v[0], Arrayi32(v[1] + sum(v[0]))}; };
  for_range(0, 3, [&](auto) { for_range(0, 2, inner, v); }, v);
  expect_all(is(v[1], {6 + 6 * 16}));
}

TEST_P(ListsOfState, AFailedLoopGivesAVectorItsSizeAndValuesBack) {
  std::vector<Arrayi32> v{1, 2}, unlisted{3};
  const auto fails = [&](auto body, const char* text) {
    expect_error<std::runtime_error>([&] { for_range(0, 3, body, v); }, text);
    EXPECT_EQ(numbers_in(v), (std::vector{1, 2}));
  };
  fails([&](auto) { v[0] += 1, v.resize(100); }, "changes the size of a vector in the state list from 2 to 100");
  fails([&](auto) { v = std::vector<Arrayi32>(); }, "from 2 to 0");
  fails([&](auto) { v = std::vector<Arrayi32>(9), throw std::runtime_error("its own"); }, "its own");
  fails([&](auto) { unlisted[0] += v[0]; }, "not in the state list");
  const auto shrinking_test = [&] { return v.clear(), Mask(true); };
  expect_error<ArgumentError>([&] { while_loop(shrinking_test, [] {}, v); }, "from 2 to 0");
  expect_error<ArgumentError>([&] { for_range(0, 3, [](auto) {}, v, v[1]); }, "in the state list twice");
  EXPECT_EQ(numbers_in(v), (std::vector{1, 2}));

  std::vector<Arrayi32> many(70'000);
  expect_error<ArgumentError>([&] { for_range(0, 3, [](auto) {}, many); }, "has 70000 arrays");
}

TEST_P(ListsOfState, AVectorMayHoldHundredsOfArrays) {
  std::vector<int> expected(300);
  std::iota(expected.begin(), expected.end(), 0);
  std::vector<Arrayi32> v(expected.begin(), expected.end());
  const auto pass = [](auto& line) {
    line[0] += line[1];
    std::rotate(line.begin(), line.begin() + 1, line.end());
  };
  for (int k = 0; k < 400; ++k) pass(expected);
  for_range(0, 400, [&](auto) { pass(v); }, v);
  EXPECT_EQ(numbers_in(v), expected);
}

}  // namespace
}  // namespace steep::test
