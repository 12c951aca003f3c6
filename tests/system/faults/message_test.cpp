// Mistakes whose message must name the cause, and hazards that earn one warning.
#include "tests/support/engines.hpp"
#include "tests/support/process.hpp"

namespace steep::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Messages : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(Messages);

TEST_P(Messages, NameASobolDimensionThatIsAnArray) {
  const auto read = [](std::int64_t dimension) {
    return Sobol(1).uniform<float>(make({1, 2}, {std::int64_t{3666}, dimension}), 8).to_vector();
  };
  expect_error<IndexError>([&] { return read(3667); }, "Sobol: there is no dimension 3667; they count from 0 to 3666");
  expect_error<IndexError>([&] { return read(-5); }, "Sobol: there is no dimension -5;");
  EXPECT_EQ(read(0).size(), 16U);
}

TEST(NegativeNumbers, AppearInMessagesAsTheyWereWritten) {
  const auto minus = [](int magnitude) { return static_cast<std::size_t>(-magnitude); };
  Arrayf32 a = ones_f32(4);
  expect_error<IndexError>([&] { return a.slice(Axis::X, 1, minus(1)); }, "slice: the position -1 is negative");
  expect_error<IndexError>([&] { return a.slice(Axis::X, minus(2), 4); }, "slice: the position -2 is negative");
  expect_error<IndexError>([&] { return with_slice(a, Axis::X, minus(1), 0); }, "with_slice: the position -1 is");
  expect_error<ShapeError>([&] { return zeros_f32(minus(3)); }, "-3");
  expect_error<ShapeError>([&] { return histogram(a, minus(3), 0, 1); }, "-3");
  expect_error<ShapeError>([&] { return a.read_scalar(minus(3)); }, "exactly -3");
  expect_error<ShapeError>([&] { a.read1(nullptr, minus(4)); }, "-4 bytes");
  expect_error<ArgumentError>([&] { return index_f32(minus(1), 4); }, "no axis -1");
  expect_error<ArgumentError>([&] { return Sobol().uniform<float>(minus(1), 4); }, "no dimension -1");
  expect_error<ArgumentError>([&] { return Sobol().uniform<float>(0, minus(4)); }, "-4 points");
  expect_error<ShapeError>([&] { return SparseMatrix<float>::from_triplets(minus(2), 2, {}); }, "-2 rows");
  expect_error<IndexError>([&] { return SparseMatrix<float>::from_triplets(2, 2, {{minus(1), 0, 1}}); }, "row -1");
  expect_error<ArgumentError>([&] { CL(kTwice) << a << GlobalWork(minus(4)); }, "GlobalWork(-4, 1, 1)");
}

constexpr std::size_t kExactInFloats = 1 << 24;

/// Indexes an array of some width twice, in the way that INDEXING names.
template <class T>
void index_twice(std::size_t width) {
  const std::string way = std::getenv("INDEXING");
  const Arrayi32 a = zeros_i32(width);
  const Array<T> at = make({T{1}});
  for (int time = 0; time < 2; ++time) {
    if (way == "gather") (void)gather(a, at, Edge::Wrap);
    if (way == "brackets") (void)a[at];
    if (way == "floor") (void)gather1_floor(a, at);
    if (way == "rows") (void)gather2_floor(transpose(a), 0, at);
    if (way == "scatter") (void)scatter_add(a, at, 1);
  }
}

const Scenario kCoarseIndex("coarse index", [] { index_twice<float>(kExactInFloats + 1); });
const Scenario kFineIndex("fine index", [] {
  index_twice<float>(kExactInFloats);
  index_twice<double>(kExactInFloats + 1);
  // Only the extent of its own axis matters.
  (void)gather2_floor(zeros_f32(8192, 8192), make({1.0F}), make({1.0F}));
});

TEST(AnF32Index, IntoMorePositionsThanItCanNameWarnsOnce) {
  for (const char* const way : {"gather", "brackets", "floor", "rows", "scatter"}) {
    EXPECT_THAT(run(kCoarseIndex, {{"INDEXING", way}}).lines("steep warning"),
                ElementsAre(HasSubstr("an f32 index cannot name every one of 16777217 positions")))
        << way;
    EXPECT_THAT(run(kFineIndex, {{"INDEXING", way}}).lines("steep warning"), IsEmpty()) << way;
  }
}

}  // namespace
}  // namespace steep::test
