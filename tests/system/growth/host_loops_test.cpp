// The programs that a loop builds depend on its body, and never on its number of passes.
#include <numeric>
#include <utility>

#include "cost.hpp"

namespace steep::test {
namespace {

/// Above the most passes, so that arrays have the same shapes in every run.
constexpr std::size_t kOrder = 203;

void swapped_arrays(std::size_t passes) {
  Words before = jumbled_words(kOrder), now(kOrder, 1);
  Arrayu32 prev = make(before), u = make(now);
  for (std::size_t pass = 0; pass < passes; ++pass) {
    Arrayu32 next = shift(u, Axis::X, 1) + shift(u, Axis::X, -1) + u - prev;
    prev = u;
    u = next;

    for (std::size_t x = 0; x < kOrder; ++x)
      before[x] = now[(x + kOrder - 1) % kOrder] + now[(x + 1) % kOrder] + now[x] - before[x];
    std::swap(before, now);
  }
  EXPECT_EQ(u.to_vector(), now);
  EXPECT_EQ(prev.to_vector(), before);
}

void floyd_warshall(std::size_t passes) {
  Words expected = jumbled_words({kOrder, kOrder});
  for (std::uint32_t& length : expected) length = length * length + 1;
  Arrayu32 d = make({kOrder, kOrder}, expected);
  for (std::size_t k = 0; k < passes; ++k) {
    d = min(d, d.slice(Axis::X, k, k + 1) + d.slice(Axis::Y, k, k + 1));

    const std::uint32_t* const from_k = &expected[k * kOrder];
    for (std::size_t y = 0; y < kOrder; ++y) {
      std::uint32_t* const row = &expected[y * kOrder];
      for (std::size_t x = 0; x < kOrder; ++x) row[x] = std::min(row[x], row[k] + from_k[x]);
    }
  }
  EXPECT_EQ(d.to_vector(), expected);
}

void forward_substitution(std::size_t passes) {
  const Words entries = jumbled_words({kOrder, kOrder});
  Words expected = jumbled_words(kOrder);
  const Arrayu32 lower = make({kOrder, kOrder}, entries);
  Arrayu32 x = make(expected);
  for (std::size_t i = 1; i <= passes; ++i) {
    x[i] -= sum(lower.slice(Axis::Y, i, i + 1).slice(Axis::X, 0, i) * x.slice(Axis::X, 0, i));

    for (std::size_t j = 0; j < i; ++j) expected[i] -= entries[i * kOrder + j] * expected[j];
  }
  EXPECT_EQ(x.to_vector(), expected);
}

void checked_index(std::size_t passes) {
  Words links(kOrder), positions = jumbled_words(64), totals(64);
  for (std::size_t k = 0; k < kOrder; ++k) links[k] = static_cast<std::uint32_t>((5 * k + 3) % kOrder);
  const Arrayu32 next = make(links);
  Arrayu32 at = make(positions), total = make(totals);
  for (std::size_t pass = 0; pass < passes; ++pass) {
    at = next[at];
    total += at;

    for (std::size_t k = 0; k < positions.size(); ++k) {
      positions[k] = links[positions[k]];
      totals[k] += positions[k];
    }
  }
  EXPECT_EQ(total.to_vector(), totals);
}

void sparse_product(std::size_t passes) {
  const auto other = [](std::size_t row) { return (row + 7) % kOrder; };
  std::vector<SparseMatrix<float>::Triplet> entries;
  for (std::size_t row = 0; row < kOrder; ++row) {
    entries.push_back({row, row, 0.5F});
    entries.push_back({row, other(row), 0.5F});
  }
  const auto matrix = SparseMatrix<float>::from_triplets(kOrder, kOrder, entries);
  Floats expected = jumbled_floats(kOrder);
  Arrayf32 x = make(expected);
  for (std::size_t pass = 0; pass < passes; ++pass) {
    x = matmul(matrix, x) + 1;

    const Floats old = expected;
    for (std::size_t row = 0; row < kOrder; ++row) expected[row] = (old[row] + old[other(row)]) / 2 + 1;
  }
  EXPECT_EQ(x.to_vector(), expected);
}

Arrayu32 stirred(const Arrayu32& u) { return 3U * u + 2U * shift(u, Axis::X, -1); }
Words stirred_on_host(const Words& u) {
  Words next(u.size());
  for (std::size_t x = 0; x < u.size(); ++x) next[x] = 3 * u[x] + 2 * u[(x + 1) % u.size()];
  return next;
}

void kept_results(std::size_t passes) {
  Words state = jumbled_words(kOrder), expected, actual;
  Arrayu32 u = make(state);
  std::vector<Arrayu32> totals;
  for (std::size_t pass = 0; pass < passes; ++pass) {
    u = stirred(u);
    totals.push_back(sum(u * u));

    state = stirred_on_host(state);
    expected.push_back(std::inner_product(state.begin(), state.end(), state.begin(), 0U));
  }
  eval(totals);
  actual.reserve(passes);
  for (const Arrayu32& total : totals) actual.push_back(total.read_scalar());
  EXPECT_EQ(actual, expected);
}

void new_host_data(std::size_t passes) {
  Words expected(kOrder), forcing = jumbled_words(kOrder);
  Arrayu32 u = make(expected);
  for (std::size_t pass = 0; pass < passes; ++pass) {
    forcing[pass] += 17;
    u = stirred(u) + make(forcing);

    expected = stirred_on_host(expected);
    for (std::size_t x = 0; x < kOrder; ++x) expected[x] += forcing[x];
  }
  EXPECT_EQ(u.to_vector(), expected);
}

void nested_loops(std::size_t passes) {
  Words expected = jumbled_words(kOrder);
  Arrayu32 u = make(expected);
  for (std::size_t pass = 0; pass < passes; ++pass) {
    for (int sweep = 0; sweep < 5; ++sweep) u = stirred(u);
    u ^= max(u);

    for (int sweep = 0; sweep < 5; ++sweep) expected = stirred_on_host(expected);
    const std::uint32_t largest = std::ranges::max(expected);
    for (std::uint32_t& element : expected) element ^= largest;
  }
  EXPECT_EQ(u.to_vector(), expected);
}

void number_read(std::size_t passes) {
  Words expected = jumbled_words(kOrder);
  Arrayu32 u = make(expected);
  std::uint32_t largest = 1;
  for (std::size_t pass = 0; pass < passes; ++pass) {
    expected = stirred_on_host(expected);
    for (std::uint32_t& element : expected) element += largest;

    u = stirred(u) + largest;
    largest = max(u).read_scalar();
    ASSERT_EQ(largest, std::ranges::max(expected));
  }
  EXPECT_EQ(u.to_vector(), expected);
}

Words stirred_with_a_source_on_host(std::size_t passes) {
  Words u = jumbled_words(kOrder);
  for (std::size_t k = 0; k < passes; ++k) {
    u = stirred_on_host(u);
    u[k] += 1;
  }
  return u;
}

void stepping_source(std::size_t passes) {
  Arrayu32 u = make(jumbled_words(kOrder));
  for (std::size_t k = 0; k < passes; ++k) {
    u = stirred(u);
    u[k] += 1U;
  }
  EXPECT_EQ(u.to_vector(), stirred_with_a_source_on_host(passes));
}

void stepping_source_by_for_range(std::size_t passes) {
  Arrayu32 u = make(jumbled_words(kOrder));
  const auto body = [&](auto k) {
    u = stirred(u);
    u[k] += 1U;
  };
  for_range(0, static_cast<std::int64_t>(passes), body, u);
  EXPECT_EQ(u.to_vector(), stirred_with_a_source_on_host(passes));
}

void stepping_source_by_while_loop(std::size_t passes) {
  Arrayu32 u = make(jumbled_words(kOrder));
  Arrayi64 k = 0;
  const auto body = [&] {
    u = stirred(u);
    u[k] += 1U;
    k += 1;
  };
  while_loop([&] { return k < static_cast<std::int64_t>(passes); }, body, u, k);
  EXPECT_EQ(u.to_vector(), stirred_with_a_source_on_host(passes));
}

/// Each runs a loop beside the same loop on host vectors, and compares their results.
struct LoopCase {
  const char* name;
  void (*run)(std::size_t passes);
};

class AnyBody : public testing::TestWithParam<std::tuple<LoopCase, Engine>> {
  UseEngine engine_{std::get<Engine>(GetParam())};
};

TEST_P(AnyBody, BuildsAFewProgramsAndNoMoreForTenTimesThePasses) {
  const auto run = std::get<LoopCase>(GetParam()).run;
  reset_stats();
  run(20);
  const Stats few = stats();
  EXPECT_LE(few.kernels_built, 3U);
  // An odd count leaves half a period of a loop that swaps two arrays.
  for (const std::size_t passes : {200U, 201U}) {
    SCOPED_TRACE(fmt::format("with {} passes", passes));
    reset_stats();
    run(passes);
    EXPECT_EQ(stats().kernels_built, 0U);
    EXPECT_LE(stats().launches, 12 * few.launches);
  }
}

std::string name_of_case(const testing::TestParamInfo<AnyBody::ParamType>& test) {
  const auto [loop, engine] = test.param;
  return fmt::format("{}_{}", loop.name, engine == Engine::Jit ? "Jit" : "Interpreter");
}

constexpr std::array kLoopCases{
    LoopCase{"SwappedArrays", swapped_arrays},
    LoopCase{"SteppingOffsets", floyd_warshall},
    LoopCase{"SteppingExtents", forward_substitution},
    LoopCase{"CheckedIndex", checked_index},
    LoopCase{"SparseProduct", sparse_product},
    LoopCase{"KeptResults", kept_results},
    LoopCase{"NewHostData", new_host_data},
    LoopCase{"NestedLoops", nested_loops},
    LoopCase{"NumberRead", number_read},
    LoopCase{"SteppingSource", stepping_source},
    LoopCase{"ForRange", stepping_source_by_for_range},
    LoopCase{"WhileLoop", stepping_source_by_while_loop},
};
INSTANTIATE_TEST_SUITE_P(, AnyBody,
                         testing::Combine(testing::ValuesIn(kLoopCases),
                                          testing::Values(Engine::Interpreter, Engine::Jit)),
                         name_of_case);

using RepeatedCalls = OnJit;

TEST_F(RepeatedCalls, BuildNothingAfterTheSecondThoughTheyShareALazyArray) {
  constexpr std::size_t kDates = 12, kPaths = 500;
  const Floats draws = jumbled_floats({kPaths, kDates});
  double expected = 0;
  for (std::size_t date = 0; date < kDates; ++date) {
    for (std::size_t path = 0; path < kPaths; ++path)
      expected += std::exp(-0.05 * static_cast<double>(date)) * std::exp(draws[date * kPaths + path] / 50.0);
  }
  const Arrayf32 curve = exp(-0.05F * index_f32(1, 1, kDates));
  for (int call = 1; call <= 6; ++call) {
    if (call == 3) reset_stats();
    EXPECT_NEAR(sum(curve * exp(make({kPaths, kDates}, draws) / 50)).read_scalar(), expected, 1e-5 * expected);
  }
  EXPECT_EQ(stats().kernels_built, 0U);
}

TEST_F(RepeatedCalls, BuildNothingAfterTheSecondThoughTheyShareALazyArrayOfTheirOwnShape) {
  const Words words = jumbled_words(kOrder);
  std::uint32_t expected = 0;
  for (const std::uint32_t word : words) expected += (word * word + 7) * word;
  const Arrayu32 x = make(words), weights = x * x + 7U;
  for (int call = 1; call <= 6; ++call) {
    if (call == 3) reset_stats();
    EXPECT_EQ(sum(weights * x).read_scalar(), expected);
  }
  EXPECT_EQ(stats().kernels_built, 0U);
}

TEST_F(RepeatedCalls, BuildNothingAfterTheSecondThoughEachContinuesALoop) {
  Words expected = jumbled_words(kOrder);
  Arrayu32 u = make(expected);
  for (int call = 1; call <= 6; ++call) {
    if (call == 3) reset_stats();
    for (int pass = 0; pass < 10; ++pass) {
      u = stirred(u);
      expected = stirred_on_host(expected);
    }
    EXPECT_EQ(min(u).read_scalar(), std::ranges::min(expected));
  }
  EXPECT_EQ(stats().kernels_built, 0U);
}

using Explanations = OnEachEngine;
STEEP_ON_BOTH_ENGINES(Explanations);

TEST_P(Explanations, NameTheOperationThatMakesALoopReplay) {
  Arrayf32 u = make(jumbled_floats(kOrder));
  const auto body = [&](auto) { u = sort(-u); };
  for_range(0, 10, body, u);
  EXPECT_THAT(explain(u), testing::ContainsRegex("note: [^\n]*sort"));
}

}  // namespace
}  // namespace steep::test
