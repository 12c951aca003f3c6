// Making arrays, reading them, broadcasting and batches.
#include <array>

#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

class Arrays : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(Arrays);

TEST_P(Arrays, GeneratedOnesHaveTheirShapeAndValues) {
  expect_all(is(zeros_f32(2), {0, 0}), is(ones_u32(1, 2), {1, 2}, {1, 1}), is(Arrayf64(2.5), {2.5}),
             is(index_f32(0, 3, 2), {3, 2}, {0, 1, 2, 0, 1, 2}), is(index_i32(1, 3, 2), {3, 2}, {0, 0, 0, 1, 1, 1}),
             is(Arrayi64::index(Axis::Z, {1, 2, 2}), {1, 2, 2}, {0, 0, 1, 1}),
             is(Arrayf64::index(Axis::Batch, {2, 1, 1, 2}), {2, 1, 1, 2}, {0, 0, 1, 1}), is(index_i32(1, 3), {0, 0, 0}),
             is(Mask::full(2, true), {true, true}), is(Arrayf32(), {}));
}

TEST_P(Arrays, HostDataIsCopiedAtTheCall) {
  std::vector<float> data{1, 2, 3, 4};
  const Arrayf32 row = make1(4, data.data()), square = Arrayf32::make2(2, 2, data.data()), range = make(data);
  data.assign(4, -1);
  expect_all(is(row + range, {2, 4, 6, 8}), is(square, {2, 2}, {1, 2, 3, 4}), is(make(std::array{7, 8}), {7, 8}));
}

TEST_P(Arrays, ResultsOutliveTheirOperands) {
  Arrayi32 result;
  {
    Arrayi32 a = make({1, 2});
    result = a * 10 + a;
    a = a + 100;
  }
  expect_all(is(result, {11, 22}));
}

TEST_P(Arrays, ExtentsOfOneBroadcastAlongEachAxis) {
  const Shape whole(19, 3, 4, 2);
  const auto a = jumbled_array<int>({19, 1, 4, 1}), b = jumbled_array<int>({1, 3, 1, 2});
  const auto c = jumbled_array<int>({19, 3, 1, 1}), d = jumbled_array<int>({1, 1, 4, 2});
  const auto expected = tabulate(whole, [](int x, int y, int z, int item) {
    return jumbled(x, 0, z, 0) * jumbled(0, y, 0, item) + jumbled(x, y) * jumbled(0, 0, z, item);
  });
  expect_all(is(a * b + c * d, whole, expected), is(zeros_i32(0, 1) + ones_i32(1, 3), {0, 3}, {}));
}

TEST_P(Arrays, EverySizeIsComputedToItsEnd) {
  for (const int size : {0, 2, 3, 15, 16, 17, 255, 257, 4097, 100'003}) {
    expect_all(is(jumbled_array<int>(size) * 3 + Arrayi32::index(Axis::X, size),
                  tabulate(size, [](int x, int, int, int) { return 3 * jumbled(x) + x; })));
  }
}

TEST_P(Arrays, ABatchRunsOneExpressionOnManyProblems) {
  std::array<double, 3> first{1, 2, 3}, second{10, 20, 30};
  const Arrayf64 batch = make1(3, std::vector{first.data(), second.data()});
  const Arrayf64 centred = batch - mean(batch), score = sum(batch * make({1.0, 0.0, 2.0}));
  eval(centred, score);
  EXPECT_EQ(batch.shape(), Shape(3, 1, 1, 2));
  EXPECT_EQ(score.read_scalar(2), (std::vector<double>{7, 70}));
  centred.read1({first.data(), second.data()}, 2 * sizeof(double));
  EXPECT_EQ(first, (std::array<double, 3>{-1, 0, 3}));
  EXPECT_EQ(second, (std::array<double, 3>{-10, 0, 30}));
}

TEST_P(Arrays, ReadsCopyOnlyWhatIsAsked) {
  const Arrayi32 a = index_i32(0, 4) + 5;
  std::array<int, 4> out{};
  a.read1(out.data(), 2 * sizeof(int));
  EXPECT_EQ(out, (std::array{5, 6, 0, 0}));
  a.read(out);
  EXPECT_EQ(out, (std::array{5, 6, 7, 8}));
}

TEST_P(Arrays, HostLoopsMatchTheSameLoopOnNumbers) {
  const int size = 37;
  Arrayf32 position = jumbled_array<float>(size), speed = 0;
  auto positions = position.to_vector();
  std::vector<float> speeds(size);
  // Powers of two make each product exact, whether or not the host contracts.
  for (int step = 0; step < 500; ++step) {
    const float dt = step % 3 == 0 ? 0.25F : 0.125F;
    speed -= position * dt;
    position += speed * dt;
    for (std::size_t k = 0; k < size; ++k) positions[k] += (speeds[k] -= positions[k] * dt) * dt;
  }
  expect_all(is(position, positions), is(speed, speeds));
}

}  // namespace
}  // namespace steep::test
