// Mistakes that are reported at the calling line, by type and message.
#include <array>

#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

TEST(Errors, AllDeriveFromRuntimeError) { EXPECT_THROW((void)(zeros_f32(2) + zeros_f32(3)), std::runtime_error); }

TEST(Errors, UnequalExtentsNameTheOperationAndBothShapes) {
  const Arrayf32 a = zeros_f32(3, 4), b = zeros_f32(3, 5);
  expect_error<ShapeError>([&] { return a + b; }, "add: the shapes 3 x 4 and 3 x 5 differ in height");
  expect_error<ShapeError>([&] { return cond(a, 1, b); }, "cond: the shapes 3 x 4 and 3 x 5");
  expect_error<ShapeError>([&] { return concat({a, b}, Axis::X); }, "concat: the shapes 3 x 4 and 3 x 5");
  expect_error<ShapeError>([&] { return concat({a, a, zeros_f32(2, 7)}, Axis::Y); }, "2 x 7");
  expect_error<ShapeError>([&] { return scatter(a, a, b); }, "scatter: the shapes 3 x 4 and 3 x 5");
  expect_error<ShapeError>([&] { return gather2_floor(a, a, b); }, "gather2_floor: the shapes 3 x 4 and 3 x 5");
  expect_error<ShapeError>([&] { return gather1_floor(a, b); }, "gather1_floor: the shapes 3 x 5 and 3 x 4");
  expect_error<ShapeError>([&] { return with_slice(a, Axis::X, 0, b); }, "with_slice: the shape");
  expect_error<ShapeError>([&] { return dot_product(a, b); }, "dot_product: the shapes 3 x 4 and 3 x 5");
  expect_error<ShapeError>([&] { return zeros_f32(2) + Arrayf32(); }, "the shapes 2 and 0");
}

TEST(Errors, AShapeMustBePossible) {
  expect_error<ShapeError>([] { Shape(3, -2); }, "the extent -2 is negative");
  expect_error<ShapeError>([] { Shape(1L << 32, 1L << 32); }, "more than 2^59 elements");
  expect_error<ShapeError>([] { return zeros_f32(1L << 40) + zeros_f32(1, 1L << 40); }, "more than 2^59 elements");
  expect_error<ShapeError>([] { return make({2, 2}, {1, 2, 3}); }, "2 x 2");
  expect_error<ShapeError>([] { return reshape(zeros_f32(6), {4, 2}); }, "the shape 6 has 6 elements, but 4 x 2 has 8");
  expect_error<ShapeError>([] { return spread(zeros_f32(6), 1); }, "the shape 6 does not broadcast to 1");
  expect_error<ShapeError>([] { return concat(std::vector<Arrayf32>(), Axis::X); }, "concat: there are no parts");
  expect_error<ShapeError>([] { return zeros_f32(2, 2)(Arrayi32(0)); }, "indexing");
}

TEST(Errors, ANegativeExtentIsNamedAfterItBecameUnsigned) {
  constexpr auto kWrapped = static_cast<std::size_t>(-3);
  const float element = 0;
  RNGf32 rng(RNG_PHILOX, 1);
  expect_error<ShapeError>([] { return zeros_f32(kWrapped); }, "the extent -3 is negative");
  expect_error<ShapeError>([] { return ones_f64(0, kWrapped); }, "the extent -3 is negative");
  expect_error<ShapeError>([] { return index_i32(0, kWrapped); }, "the extent -3 is negative");
  expect_error<ShapeError>([&] { return make1(kWrapped, &element); }, "the extent -3 is negative");
  expect_error<ShapeError>([&] { return rng_uniform_make(rng, kWrapped); }, "the extent -3 is negative");
  EXPECT_EQ(Shape(UINT32_MAX).width, UINT32_MAX);
}

TEST(Errors, ARangeMustLieWithinTheArray) {
  const Arrayf32 a = zeros_f32(5);
  expect_error<IndexError>([&] { return a.slice(Axis::X, 2, 6); }, "slice: 2 to 6 is outside a width of 5");
  expect_error<ArgumentError>([&] { return a.slice(Axis::X, 3, 2); }, "begins at 3, after its end at 2");
  expect_error<ArgumentError>([&] { return a.slice(Axis::X, 0, 2, 0); }, "the step is 0");
  expect_error<ArgumentError>([&] { return a.slice(Axis::X, 0, 2, static_cast<std::size_t>(-1)); }, "the step is -1");
  expect_error<IndexError>([&] { return with_slice(a, Axis::X, 4, ones_f32(2)); }, "2 positions from 4");
  expect_error<IndexError>([&] { return with_slice(a, Axis::X, SIZE_MAX, ones_f32(2)); }, "outside a width of 5");
  expect_error<IndexError>([&] { return gather1_floor(Arrayf32(), a); }, "the array is empty");
}

TEST(Errors, ParametersMustMakeSense) {
  const Arrayf32 a = zeros_f32(5);
  RNGf32 rng;
  expect_error<ArgumentError>([&] { return quantile(a, 1.5); }, "q is 1.5");
  expect_error<ArgumentError>([&] { return quantile(a, kNan); }, "q is nan");
  expect_error<ArgumentError>([&] { return histogram(a, 0, 0, 1); }, "0 bins");
  expect_error<ArgumentError>([&] { return histogram(a, 4, 1, 1); }, "from 1 to 1");
  expect_error<ArgumentError>([] { return index_f32(4, 2, 2); }, "there is no axis 4");
  expect_error<ArgumentError>([] { return make1(3, static_cast<const float*>(nullptr)); }, "null");
  expect_error<ArgumentError>([&] { return rng_uniform_make(rng, 3, 2.0, 1.0); }, "[2, 1) is empty");
  EXPECT_EQ(rng.position(), 0U);
}

TEST(Errors, MatrixShapesMustMeet) {
  expect_error<ShapeError>([] { return matmul(zeros_f32(3, 2), zeros_f32(4)); },
                           "matmul: the matrix is 3 wide but the vector has 4 elements");
  expect_error<ShapeError>([] { return matmul(zeros_f32(3, 2), zeros_f32(3, 2)); },
                           "3 wide but the right one is 2 high");
  expect_error<ShapeError>([] { return matmul(Arrayf32::full({2, 2, 3}, 1), Arrayf32::full({2, 2, 4}, 1)); },
                           "matmul: the shapes 2 x 2 x 3 and 2 x 2 x 4 differ in depth");
  expect_error<ShapeError>([] { return outer(zeros_f32(3, 2), zeros_f32(3)); }, "it takes two vectors");
  const Arrayi32 whole = ones_i32(2, 2);
  expect_error<ArgumentError>([&] { return matmul(whole, whole, whole, 0.5); }, "alpha is 0.5");
}

TEST(Errors, AReadMustMatchTheArray) {
  const Arrayf32 a = zeros_f32(3);
  std::array<float, 4> out{};
  expect_error<ShapeError>([&] { a.read_scalar(); }, "read_scalar");
  expect_error<ShapeError>([] { Arrayf32().read_scalar(); }, "read_scalar");
  expect_error<ShapeError>([&] { a.read_scalar(2); }, "read_scalar");
  expect_error<ShapeError>([&] { a.read(out); }, "read");
  expect_error<Error>([&] { a.read1(out.data(), 16); }, "16 bytes");
  expect_error<Error>([&] { a.read1(out.data(), 5); }, "5 bytes");
  expect_error<Error>([&] { a.read1({out.data(), out.data()}, 4); }, "2");
}

}  // namespace
}  // namespace steep::test
