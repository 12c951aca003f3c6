// Chai's way to call OpenCL source.
#include <chai/chai.h>

#include <string>
#include <vector>

#include "tests/support/engines.hpp"

using namespace chai;
using namespace std;

namespace {

using steep::test::expect_error;
using testing::ElementsAre;

const vector<string> kLines{
    "// Each string is a line.",
    "__kernel void add(__global float* a, __global float* b, float k) {",
    "  a[get_global_id(0)] += k * b[get_global_id(0)];",
    "}",
    "__kernel void flip(__global float* a, __local float* tile) {",
    "  tile[get_local_id(0)] = a[get_global_id(0)];",
    "  barrier(CLK_LOCAL_MEM_FENCE);",
    "  a[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];",
    "}",
    "__kernel void groups(__global float* a) {",
    "  a[get_global_id(1) * get_global_size(0) + get_global_id(0)] = 10 * get_group_id(1) + get_group_id(0);",
    "}"};

class ChaiKernel : public testing::Test {
 protected:
  float data[4] = {1, 2, 3, 4};
  Arrayf32 A = make1(4, data, ARR_MEMBUF1);
  ProgramCL program{kLines};
};

TEST_F(ChaiKernel, FromAStringRunsBetweenArrayStatements) {
  const string source = "__kernel void scale(__global float* a, float k) { a[get_global_id(0)] *= k; }";
  ProgramCL p(source);
  A += 123;
  (p, "scale", A, 1.5f)(4, 2);
  A += 456;
  A.read1(data, 4 * sizeof(float));
  EXPECT_THAT(data, ElementsAre(642, 643.5, 645, 646.5));
}

TEST_F(ChaiKernel, TakesATemporaryOrAConstArrayWithoutChangingIt) {
  const Arrayf32 B = A;
  (program, "add", A, B * 10, 1)(4, 1);
  (program, string("add"), B, A, 1)(4, 1);
  EXPECT_THAT(A.to_vector(), ElementsAre(11, 22, 33, 44));
  EXPECT_THAT(B.to_vector(), ElementsAre(1, 2, 3, 4));
}

TEST_F(ChaiKernel, TakesAnIntegerAsTheLengthOfALocalArray) {
  (program, "flip", A, 2)(4, 2);
  EXPECT_THAT(A.to_vector(), ElementsAre(2, 1, 4, 3));
  (program, "flip", A, size_t{4})(4, 4);
  EXPECT_THAT(A.to_vector(), ElementsAre(3, 4, 1, 2));
  expect_error<ArgumentError>([&] { (program, "flip", A, 1 << 28)(4, 4); }, "268435456 elements of 4 bytes");
  expect_error<ArgumentError>([&] { (program, "flip", A, -1)(4, 4); }, "tile' was given -1 elements");
  expect_error<ArgumentError>([&] { (program, "flip", A, 4.0)(4, 4); }, "tile' takes a Local");
}

TEST_F(ChaiKernel, TakesWorkInTwoDimensions) {
  Arrayf32 B = zeros_f32(4, 2);
  (program, "groups", B)(4, 2, 2, 1);
  EXPECT_THAT(B.to_vector(), ElementsAre(0, 0, 1, 1, 10, 10, 11, 11));
}

TEST_F(ChaiKernel, ThatIsWrongThrowsAndLeavesTheArrayAlone) {
  expect_error<ArgumentError>([&] { (program, "flop", A, 4)(4, 4); }, "add, flip, groups");
  expect_error<ArgumentError>([&] { (program, "add", A)(4, 4); }, "'b' is missing");
  expect_error<ArgumentError>([&] { (program, "flip", A, 4)(4, 3); }, "does not divide");
  EXPECT_THAT(A.to_vector(), ElementsAre(1, 2, 3, 4));
}

}  // namespace
