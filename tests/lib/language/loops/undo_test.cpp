// A loop that throws leaves every array and generator as it found them.
#include <memory>
#include <utility>

#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

class FailedLoops : public OnEachEngine {
 protected:
  /// `loop` must throw, and change nothing.
  template <class Exception, class Loop>
  void expect_undone(Loop loop, const std::string& text) {
    expect_error<Exception>(loop, text);
    expect_all(is(x, {1, 2, 3}), is(y, {4, 5, 6}));
    EXPECT_EQ(rng.position(), 0U);
  }
  Arrayi32 draw() { return rng_integer_make(rng, 3, 0, 9); }

  Arrayi32 x = make({1, 2, 3}), y = make({4, 5, 6});
  RNGi32 rng;
};
STEEP_ON_BOTH_ENGINES(FailedLoops);

TEST_P(FailedLoops, PassesOnTheHostAreUndone) {
  const auto step = [&](auto k) { x = x + x[k] + draw(); };
  expect_undone<IndexError>([&] { for_range(0, 5, step, x); }, "outside");
}

TEST_P(FailedLoops, AnInnerLoopThatEndedIsUndoneWithTheOuter) {
  const auto inner = [&](auto) { return x += draw(); };
  const auto outer = [&](auto k) {
    for_range(0, 2, inner, x);
    x = x + x[k];
  };
  expect_undone<IndexError>([&] { for_range(0, 5, outer, x); }, "outside");
}

TEST_P(FailedLoops, ParallelForGivesBackItsDrawsAndSeeks) {
  const auto body = [&](auto i) {
    rng.seek(7);
    x[i] = draw();
    y[i + 1] = 0;
  };
  expect_undone<IndexError>([&] { parallel_for(3, body); }, "outside");
}

TEST_P(FailedLoops, AGeneratorMayDieInTheBody) {
  const auto body = [&](auto i) {
    x[i] = rng_integer_make(*std::make_unique<RNGi32>(), 3, 0, 9);
    y[i + 1] = 0;
  };
  expect_undone<IndexError>([&] { parallel_for(3, body); }, "outside");
}

TEST_P(FailedLoops, ArraysThatTheBodyMovedFromComeBack) {
  const auto swap = [&](auto) { std::swap(x, y); };
  expect_undone<ArgumentError>([&] { for_range(0, 3, swap); }, "not in the state list");
  const auto exchange = [&](auto i) {
    x = std::exchange(y, x);
    y[i + 1] = 0;
  };
  expect_undone<IndexError>([&] { parallel_for(3, exchange); }, "outside");

  for_range(0, 3, swap, x, y);
  expect_all(is(x, {4, 5, 6}), is(y, {1, 2, 3}));
}

}  // namespace
}  // namespace steep::test
