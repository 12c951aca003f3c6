// Sweeps that write along an axis, such as Thomas's algorithm: their results, and the form in which the JIT gets them.
#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Plain C++, with an array's indexing.
template <class T>
struct Grid {
  Shape shape;
  std::vector<T> elements;

  explicit Grid(const Array<T>& array) : shape(array.shape()), elements(array.to_vector()) {}
  T& operator()(std::int64_t x, std::int64_t y = 0, std::int64_t z = 0) {
    const auto flat = [](std::int64_t k) { return static_cast<std::size_t>(k); };
    return elements.at((flat(z) * shape.height + flat(y)) * shape.width + flat(x));
  }
  Check<T> equals(const Array<T>& array, Place place = detail::Site()) const {
    return is(array, shape, elements, place);
  }
};

constexpr auto kHostLoop = [](std::int64_t begin, std::int64_t end, const auto& body, auto&...) {
  for (std::int64_t k = begin; k < end; ++k) body(k);
};
constexpr auto kForRange = [](std::int64_t begin, std::int64_t end, const auto& body, auto&... state) {
  for_range(begin, end, body, state...);
};

/// Solves a tridiagonal system with -1 beside the diagonal `b`. `at(array, k)` is element k of a line.
template <class A, class Loop, class At>
void thomas(std::int64_t n, A& b, A& c, A& x, Loop loop, At at) {
  at(c, 0) = -1 / at(b, 0);
  at(x, 0) /= at(b, 0);
  const auto eliminate = [&](auto k) {
    const auto pivot = at(b, k) + at(c, k - 1);
    at(c, k) = -1 / pivot;
    at(x, k) = (at(x, k) + at(x, k - 1)) / pivot;
  };
  loop(1, n, eliminate, c, x);
  loop(0, n - 1, [&](auto k) { at(x, n - 2 - k) -= at(c, n - 2 - k) * at(x, n - 1 - k); }, x);
}

/// One system for each position of a domain.
struct Systems {
  std::int64_t n;
  Shape domain;
  Axis axis;               ///< of the sweep
  std::int64_t inset = 0;  ///< the lines before and after the domain, which stay as they are

  Shape shape() const {
    const std::size_t width = domain.width + static_cast<std::size_t>(2 * inset);
    if (axis == Axis::X) return {n, width, domain.height};
    return axis == Axis::Y ? Shape(width, n, domain.height) : Shape(width, domain.height, n);
  }
  Arrayf32 diagonal() const { return jumbled_array<float>(shape()) / 64 + 3; }

  template <class A, class Loop, class I>
  void solve_line(A& b, A& c, A& x, Loop loop, const I& i, const I& j) const {
    thomas(n, b, c, x, loop, [&](A& array, const auto& k) -> decltype(auto) {
      if (axis == Axis::X) return array(k, i + inset, j);
      if (axis == Axis::Y) return array(i + inset, k, j);
      return array(i + inset, j, k);
    });
  }

  template <class Loop>
  Arrayf32 solved(Loop loop, bool in_parallel_for) const {
    Arrayf32 b = diagonal(), c = Arrayf32::full(shape(), 0), x = jumbled_array<float>(shape());
    const auto body = [&](const Arrayi64& i, const Arrayi64& j) { solve_line(b, c, x, loop, i, j); };
    if (in_parallel_for) {
      parallel_for(domain, body);
    } else {
      body(Arrayi64::index(Axis::X, domain.width), Arrayi64::index(Axis::Y, {1, domain.height}));
    }
    return x;
  }

  Grid<float> expected() const {
    Grid b(diagonal()), c(Arrayf32::full(shape(), 0)), x(jumbled_array<float>(shape()));
    for (std::int64_t j = 0; std::cmp_less(j, domain.height); ++j) {
      for (std::int64_t i = 0; std::cmp_less(i, domain.width); ++i) solve_line(b, c, x, kHostLoop, i, j);
    }
    return x;
  }
};

std::vector<Systems> layouts(std::int64_t n) {
  return {{n, 19, Axis::Y},     {n, 19, Axis::X},    {n, {5, 3}, Axis::Z},
          {n, {5, 3}, Axis::X}, {n, 19, Axis::Y, 1}, {n, {5, 3}, Axis::X, 2}};
}

class Sweeps : public OnEachEngine {
 protected:
  static constexpr int kColumns = 5, kRows = 9;
  const Arrayi64 old = jumbled_array<std::int64_t>({kColumns, kRows});
  Arrayi64 c = old;
  Grid<std::int64_t> before{old}, expected{old};

  static void each_column(const std::function<void(int)>& body) {
    for (int i = 0; i < kColumns; ++i) body(i);
  }
  /// Running sums down column i.
  template <class A, class I, class Loop>
  static void add_up(A& array, const I& i, Loop loop) {
    loop(1, kRows, [&](auto k) { array(i, k) += array(i, k - 1); }, array);
  }
};
STEEP_ON_BOTH_ENGINES(Sweeps);

TEST_P(Sweeps, ThomassAlgorithmGivesTheBitsOfPlainLoops) {
  for (const Systems& systems : layouts(11)) {
    SCOPED_TRACE(testing::PrintToString(systems.shape()));
    const Grid<float> x = systems.expected();
    for (const bool in_parallel_for : {true, false}) {
      expect_all(x.equals(systems.solved(kForRange, in_parallel_for)));
      expect_all(x.equals(systems.solved(kHostLoop, in_parallel_for)));
    }
  }
}

TEST_P(Sweeps, AFilterMayKeepItsStateInVariablesAndSingleElements) {
  const Arrayi64 table = jumbled_array<std::int64_t>(8);
  Arrayi64 rows = Arrayi64::zeros(kRows, kColumns), totals = Arrayi64::zeros(kColumns), lasts = totals;
  Grid<std::int64_t> plain_table(table), plain_rows(rows), plain_totals(totals), plain_lasts(lasts);
  const auto filter = [](auto& in, auto& lookup, auto& out, auto& sums, auto& ends, auto last, auto i, auto loop) {
    const auto step = [&](auto k) {
      last = 3 * last + in(i, k) + lookup(last & 7);
      out(k, i) = last;
      sums(i) += out(k, i);
    };
    loop(0, kRows, step, last, out, sums);
    ends(i) = last + sums(i);
  };
  parallel_for(kColumns, [&](auto i) { filter(old, table, rows, totals, lasts, Arrayi64(0), i, kForRange); });
  each_column([&](int i) {
    filter(before, plain_table, plain_rows, plain_totals, plain_lasts, std::int64_t{0}, i, kHostLoop);
  });
  expect_all(plain_rows.equals(rows), plain_totals.equals(totals), plain_lasts.equals(lasts));
}

TEST_P(Sweeps, WholeArraysAndOtherLinesAreSeenAsTheyWere) {
  Arrayi64 whole = old, neighbours = old, after = Arrayi64::zeros(kColumns);
  parallel_for(kColumns, [&](auto i) {
    for_range(1, kRows, [&](auto k) { whole(i, k) = whole(i, k - 1) + max(whole); }, whole);
  });
  parallel_for(kColumns - 1, [&](auto i) {
    for_range(
        1, kRows, [&](auto k) { neighbours(i, k) = neighbours(i, k - 1) + neighbours(i + 1, k - 1); }, neighbours);
  });
  parallel_for(kColumns, [&](auto i) {
    add_up(c, i, kForRange);
    after[i] = c(kColumns - 1 - i, kRows - 1);
  });

  Grid plain_whole(old), plain_neighbours(old), plain_after(Arrayi64::zeros(kColumns));
  each_column([&](int i) {
    for (int k = 1; k < kRows; ++k) {
      plain_whole(i, k) = plain_whole(i, k - 1) + std::ranges::max(before.elements);
      if (i + 1 < kColumns) plain_neighbours(i, k) = plain_neighbours(i, k - 1) + before(i + 1, k - 1);
    }
    add_up(expected, i, kHostLoop);
    plain_after(i) = (i == kColumns / 2 ? expected : before)(kColumns - 1 - i, kRows - 1);
  });
  expect_all(plain_whole.equals(whole), plain_neighbours.equals(neighbours), expected.equals(c),
             plain_after.equals(after));
}

TEST_P(Sweeps, AWriteToAnotherLineEndsAsInASerialLoop) {
  const auto body = [](auto& array, auto i, auto loop) {
    loop(1, kRows, [&](auto k) { array(i, k) = 10 * i + k; }, array);
    array(kColumns - 1 - i, 4) = -i;
  };
  parallel_for(kColumns, [&](auto i) { body(c, i, kForRange); });
  each_column([&](int i) { body(expected, i, kHostLoop); });
  expect_all(expected.equals(c));
}

// On the host, each iteration reads a copy of its own, and also writes to the result.
TEST_P(Sweeps, RandomOnesSeeTheOldArraysAndTheirOwnWrites) {
  constexpr int kSide = 8, kLines = 5, kPasses = 4;
  std::mt19937 dice(7);
  const auto roll = [&](unsigned count) { return static_cast<int>(dice() % count); };
  for (int round = 0; round < (GetParam() == Engine::Jit ? 3 : 1000); ++round) {
    struct Access {
      std::size_t array;
      bool along_x;
      int line, first, step;
    };
    const std::array along_x{roll(2) == 0, roll(2) == 0};
    const auto access = [&] {
      const auto array = static_cast<std::size_t>(roll(2));
      return Access{array, along_x[array] != (roll(40) == 0), roll(40) == 0 ? 0 : 1, 3 + roll(2), roll(3) - 1};
    };
    std::array<std::array<Access, 3>, 6> statements{};
    for (auto& statement : statements) statement = {access(), access(), access()};
    const int first = roll(2);
    const auto body = [&](auto& arrays, auto write, auto i, auto loop) {
      const auto at = [&](auto& among, const Access& to, const auto& k) -> decltype(auto) {
        const auto along = to.first + to.step * k;
        return to.along_x ? among[to.array](along, i + to.line) : among[to.array](i + to.line, along);
      };
      const auto run = [&](std::size_t number, const auto& k) {
        const auto& [to, left, right] = statements[number];
        write([&](auto& among) -> decltype(auto) { return at(among, to, k); },
              at(arrays, left, k) - 2 * at(arrays, right, k) + k);
      };
      if (first == 0) run(0, 0);
      loop(0, kPasses, [&](auto k) { run(1, k), run(2, k); }, arrays);
      run(3, 0);
      loop(0, 2, [&](auto) { loop(0, kPasses, [&](auto k) { run(4, k); }, arrays), run(5, 0); }, arrays);
    };
    const Arrayi64 square = jumbled_array<std::int64_t>({kSide, kSide});
    std::array<Arrayi64, 2> swept{square, square};
    std::array results{Grid(square), Grid(square)};
    for (int i = 0; i < kLines; ++i) {
      std::array own{Grid(square), Grid(square)};
      body(own, [&](auto element, std::int64_t value) { element(own) = element(results) = value; }, i, kHostLoop);
    }
    const auto write = [&](auto element, const Arrayi64& value) { element(swept) = value; };
    parallel_for(kLines, [&](auto i) { body(swept, write, i, kForRange); });
    eval(swept[0], swept[1]);
    for (std::size_t k = 0; k < swept.size(); ++k)
      ASSERT_EQ(swept[k].to_vector(), results[k].elements) << "in round " << round;
  }
}

TEST_P(Sweeps, LinesThatOverlapInLaterPassesStayApart) {
  Arrayi64 line = Arrayi64::zeros(6);
  parallel_for(3, [&](auto i) { for_range(0, 3, [&](auto k) { line[i + k + 1] = line[i + k] + 1; }, line); });
  expect_all(is(line, {0, 1, 1, 1, 2, 3}));
}

TEST_P(Sweeps, ArraysMayChangePlacesBetweenPasses) {
  Arrayi64 other = -old;
  Grid plain_other(other);
  const auto step = [&](auto i, auto k) {
    other(i, k) = c(i, k - 1) + 1;
    std::swap(c, other);
  };
  parallel_for(kColumns, [&](auto i) { for_range(1, kRows, [&](auto k) { step(i, k); }, c, other); });
  for (int k = 1; k < kRows; ++k) {
    each_column([&](int i) { plain_other(i, k) = expected(i, k - 1) + 1; });
    std::swap(expected, plain_other);
  }
  expect_all(expected.equals(c), plain_other.equals(other));
}

TEST_P(Sweeps, TheyNestInLoopsInAndOutOfParallelFor) {
  Arrayi64 outside = old;
  Arrayi32 passes = 0;
  parallel_for(kColumns, [&](auto i) { for_range(0, 3, [&](auto) { add_up(c, i, kForRange); }, c); });
  const auto sweep = [&] {
    parallel_for(kColumns, [&](auto i) { add_up(outside, i, kForRange); });
    passes += 1;
  };
  while_loop([&] { return passes < 3; }, sweep, outside, passes);
  for (int pass = 0; pass < 3; ++pass) each_column([&](int i) { add_up(expected, i, kHostLoop); });
  expect_all(expected.equals(c), expected.equals(outside));
}

TEST_P(Sweeps, EachLineLeavesAWhileLoopByItself) {
  Arrayi64 rows = transpose(old);
  parallel_for(kColumns, [&](auto i) {
    Arrayi64 left = i, done = 0;
    while_loop([&] { return left > 0; }, [&] { add_up(c, i, kForRange), left -= 1; }, c, left);
    const auto sweep = [&] {
      for_range(1, kRows, [&](auto k) { rows(k, i) += rows(k - 1, i); }, rows);
      done += 1;
    };
    while_loop([&] { return done < i; }, sweep, rows, done);
  });
  each_column([&](int i) {
    for (int pass = 0; pass < i; ++pass) add_up(expected, i, kHostLoop);
  });
  expect_all(expected.equals(c), expected.equals(transpose(rows)));
}

TEST_P(Sweeps, AWhileLoopMayStandInAPass) {
  Arrayi64 rows = transpose(old);
  const auto halved = [](Arrayi64 value) {
    while_loop([&] { return value > 9; }, [&] { value /= 2; }, value);
    return value;
  };
  parallel_for(kColumns, [&](auto i) {
    for_range(1, kRows, [&](auto k) { c(i, k) = halved(c(i, k - 1) + c(i, k)); }, c);
    for_range(1, kRows, [&](auto k) { rows(k, i) = halved(rows(k - 1, i) + rows(k, i)); }, rows);
  });
  each_column([&](int i) {
    for (int k = 1; k < kRows; ++k) {
      for (expected(i, k) += expected(i, k - 1); expected(i, k) > 9;) expected(i, k) /= 2;
    }
  });
  expect_all(expected.equals(c), expected.equals(transpose(rows)));
}

TEST_P(Sweeps, ABadIndexInAPassIsAnErrorOfTheWrittenArray) {
  const Arrayi64 table = make<std::int64_t>({1, 2, 3});
  parallel_for(kColumns, [&](auto i) { for_range(1, kRows, [&](auto k) { c(i, k) = table[c(i, k - 1)]; }, c); });
  EXPECT_THROW(c.to_vector(), IndexError);
}

TEST_P(Sweeps, DerivativesPassThroughThem) {
  const auto powers = [](const Arrayf64& t) {
    Arrayf64 rows = ones_f64(4, 2);
    parallel_for(2, [&](auto i) { for_range(1, 4, [&](auto k) { rows(k, i) = t * rows(k - 1, i); }, rows); });
    return rows;
  };
  expect_all(is(derivatives(powers, make({2.0})).by[0], {4, 2}, {0, 1, 4, 12, 0, 1, 4, 12}));
}

using SweepForms = OnJit;

/// The trace as the JIT plans it.
std::string program_of(const Arrayf32& array) {
  const std::string text = explain(array);
  const std::size_t begin = text.find("program:");
  return text.substr(begin, text.find("steps:") - begin);
}

std::size_t count_in(const std::string& text, const std::string& word) {
  std::size_t count = 0;
  for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++count;
  return count;
}

TEST_F(SweepForms, EachSweepIsOneLoopWhateverItsLength) {
  const std::vector<Systems> shorter = layouts(20), longer = layouts(2000);
  for (std::size_t k = 0; k < shorter.size(); ++k) {
    for (const bool in_parallel_for : {true, false}) {
      const std::string program = program_of(shorter[k].solved(kForRange, in_parallel_for));
      EXPECT_EQ(count_in(program, "= loop"), 2U) << program;
      EXPECT_THAT(program, Not(HasSubstr("scatter")));
      EXPECT_EQ(count_in(program_of(longer[k].solved(kForRange, in_parallel_for)), "\n"), count_in(program, "\n"));
    }
  }
}

TEST_F(SweepForms, APassSlicesWhatItChangesAndGathersTheRest) {
  const Arrayf32 a = jumbled_array<float>({20, 30});
  Arrayf32 down = zeros_f32(20, 30), across = down;
  const Arrayi64 x = Arrayi64::index(Axis::X, 20);
  for_range(1, 30, [&](auto k) { down(x, k) = down(x, k - 1) / 2 + a(x, k); }, down);
  EXPECT_EQ(count_in(program_of(down), "= gather"), 1U);
  EXPECT_EQ(count_in(program_of(down), "= slice"), 1U);

  // Nothing is reshaped, although the index lies along X and picks rows.
  parallel_for(30, [&](auto i) { for_range(1, 20, [&](auto k) { across(k, i) = across(k - 1, i) + 1; }, across); });
  EXPECT_THAT(program_of(across), Not(testing::AnyOf(HasSubstr("reshape"), HasSubstr("gather"))));
}

TEST_F(SweepForms, AHostLoopSlicesAndUpdatesToo) {
  Arrayf32 inside = jumbled_array<float>({20, 30}), outside = jumbled_array<float>({20, 30});
  const auto sweep = [](Arrayf32& c, const Arrayi64& i) {
    c(i, 0) = 1;
    for (int k = 1; k < 3; ++k) c(i, k) += c(i, k - 1) / 2;
  };
  parallel_for(20, [&](auto i) { sweep(inside, i); });
  sweep(outside, Arrayi64::index(Axis::X, 20));
  for (const std::string& program : {program_of(inside), program_of(outside)}) {
    EXPECT_THAT(program, Not(testing::AnyOf(HasSubstr("scatter"), HasSubstr("gather"), HasSubstr("reshape"))));
    EXPECT_EQ(count_in(program, "= update"), 3U) << program;
  }
}

TEST_F(SweepForms, AHostLoopBuildsNothingForAnotherLength) {
  for (const bool in_parallel_for : {true, false}) {
    for (const Axis axis : {Axis::X, Axis::Y}) {
      eval(Systems{200, 19, axis}.solved(kHostLoop, in_parallel_for));
      reset_stats();
      eval(Systems{300, 19, axis}.solved(kHostLoop, in_parallel_for));
      EXPECT_EQ(stats().kernels_built, 0U);
    }
  }
}

}  // namespace
}  // namespace steep::test
