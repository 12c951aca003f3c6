// permute, pad and repeat.
#include "tests/lib/language/numeric/common.hpp"

namespace steep::test {
namespace {

class Padding : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(Padding);

Check<float> is_permuted(const Shape& shape, std::array<Axis, 4> order) {
  const Shape moved(shape[order[0]], shape[order[1]], shape[order[2]], shape[order[3]]);
  const auto expected = tabulate(moved, [&](auto... position) {
    std::array<int, 4> from{};
    for (std::size_t k = 0; const int along : {position...}) from[static_cast<std::size_t>(order[k++])] = along;
    return static_cast<float>(jumbled(from[0], from[1], from[2], from[3]));
  });
  return is(permute(jumbled_array<float>(shape), {order[0], order[1], order[2], order[3]}), moved, expected);
}

Check<float> is_padded(const Shape& shape, Axis axis, int before, int after, Edge edge) {
  Shape longer = shape;
  longer[axis] += static_cast<std::size_t>(before + after);
  const auto expected = tabulate(longer, [&](auto... position) {
    std::array from{position...};
    int& along = from[static_cast<std::size_t>(axis)];
    along = position_read(along - before, shape[axis], edge);
    return along < 0 ? 0.0F : static_cast<float>(jumbled(from[0], from[1], from[2], from[3]));
  });
  return is(pad(jumbled_array<float>(shape), axis, before, after, edge), longer, expected);
}

Check<float> is_repeated(const Shape& shape, Axis axis, int times) {
  Shape longer = shape;
  longer[axis] *= static_cast<std::size_t>(times);
  const auto expected = tabulate(longer, [&](auto... position) {
    std::array from{position...};
    from[static_cast<std::size_t>(axis)] /= times;
    return static_cast<float>(jumbled(from[0], from[1], from[2], from[3]));
  });
  return is(repeat(jumbled_array<float>(shape), axis, times), longer, expected);
}

TEST_P(Padding, GivesTheSameViewsOnEachEngine) {
  const Shape shape(19, 3, 2, 2);
  expect_all(is_permuted(shape, {Z, Axis::Batch, Y, X}), is_padded(shape, X, 2, 5, Edge::Zero),
             is_padded(shape, Y, 40, 1, Edge::Zero), is_padded(shape, X, 30, 0, Edge::Clamp),
             is_padded(shape, X, 3, 19, Edge::Wrap), is_padded(shape, Z, 5, 8, Edge::Wrap), is_repeated(shape, X, 3),
             is_repeated(shape, Y, 2));
}

TEST(Permute, TakesEveryOrder) {
  const UseEngine engine(Engine::Interpreter);
  std::array order{X, Y, Z, Axis::Batch};
  do {
    expect_all(is_permuted({2, 3, 4, 5}, order), is_permuted({3, 1, 2, 1}, order));
  } while (std::ranges::next_permutation(order).found);
}

TEST(Permute, KeepsTheOrderOfAxesThatAreNotListedAndRefusesARepeatedOne) {
  const Arrayf32 a = Arrayf32::full({2, 3, 4, 5}, 0);
  EXPECT_EQ(permute(a, {Z}).shape(), Shape(4, 2, 3, 5));
  EXPECT_EQ(permute(a, {Axis::Batch, X}).shape(), Shape(5, 2, 3, 4));
  expect_error<ArgumentError>([&] { return permute(a, {Y, X, Y}); }, "permute: the axes list the height twice");
}

TEST(Pad, TakesEachAxisAndEdgeAndPadsLongerThanTheArray) {
  const UseEngine engine(Engine::Interpreter);
  for (const Edge edge : kEdges) {
    for (const Axis axis : {X, Y, Z, Axis::Batch}) {
      for (const auto& [before, after] : {std::pair(0, 0), {1, 0}, {0, 3}, {3, 2}, {4, 1}, {25, 11}})
        expect_all(is_padded({3, 2, 1, 3}, axis, before, after, edge));
    }
  }
}

TEST(Pad, GivesZerosAroundNothingButCannotWrapIt) {
  expect_all(is(pad(Arrayf32(), X, 1, 2), {0, 0, 0}));
  EXPECT_EQ(pad(zeros_f32(2, 0), X, 9, 9, Edge::Wrap).shape(), Shape(20, 0));
  expect_error<ShapeError>([] { return pad(Arrayf32(), X, 1, 0, Edge::Wrap); }, "pad: the shape 0 has a width of 0");
  expect_error<ShapeError>([] { return pad(ones_f32(2), X, -1, 0); }, "-1");
  expect_error<ShapeError>([] { return pad(ones_f32(2), X, INT64_MAX, INT64_MAX); }, "pad: a width of 2 would become");
}

TEST(Repeat, TakesEachAxisAndAnyCount) {
  const UseEngine engine(Engine::Interpreter);
  expect_all(is(repeat(make({1, 2}), X, 2), {1, 1, 2, 2}));
  for (const Axis axis : {X, Y, Z, Axis::Batch}) {
    for (const int times : {0, 1, 4}) expect_all(is_repeated({3, 2, 1, 3}, axis, times));
  }
  expect_error<ShapeError>([] { return repeat(ones_f32(4), X, 1L << 62); }, "repeat: a width of 4 would become");
}

TEST(PadsAndRepeats, OweTheFaultsOfWhatTheyDoNotRead) {
  expect_fault(repeat(faulty(3), X, 0));
  expect_fault(pad(faulty(3).slice(X, 0, 0), X, 1, 1));
}

TEST(PadsAndRepeats, HaveDerivatives) {
  const A x = scattered_numbers({4, 3, 2});
  for (const Edge edge : kEdges) {
    const auto f = [&](const A& a) {
      return pad(pad(repeat(permute(a, {Z, X}), Y, 2), X, 5, 1, edge), Y, 2, 90, edge);
    };
    expect_first_order(f, x);
    expect_second_order(f, x);
  }
}

TEST(PadsAndRepeats, RunInTiles) {
  const Arrayf32 a = jumbled_array<float>({101, 203, 5});
  expect_tiles_agree([&] { return pad(pad(permute(a, {Z, X}), Y, 3, 4), Z, 7, 2, Edge::Wrap); });
  expect_tiles_agree([&] { return repeat(a, Y, 2); });
}

}  // namespace
}  // namespace steep::test
