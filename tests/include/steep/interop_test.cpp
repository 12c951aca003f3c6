// Data goes in and comes out in one line, for the standard containers and for Eigen.
#include <Eigen/Core>
#include <array>
#include <span>
#include <vector>

#include "tests/support/engines.hpp"

namespace steep::test {
namespace {

using testing::ElementsAre;
using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

TEST(Containers, AVectorGoesInAndComesOut) {
  std::vector<float> values = {1, 2, 3};
  const Arrayf32 a = make(values);
  (a * 2).read(values);
  EXPECT_THAT(values, ElementsAre(2, 4, 6));
  EXPECT_THAT(a.to_vector(), ElementsAre(1, 2, 3));
}

TEST(Containers, ASpanCoversOnlyItsOwnElements) {
  std::array<double, 4> values = {1, 2, 3, 4};
  (-make(std::span<const double>(values).first(2))).read(std::span(values).last(2));
  EXPECT_THAT(values, ElementsAre(1, 2, -1, -2));
}

TEST(Containers, AnEigenMatrixOfBytesGoesInAndComesOut) {
  Eigen::Matrix<std::uint8_t, 2, 2> pixels{{1, 2}, {200, 255}};
  const Arrayu8 a = make(pixels);
  EXPECT_THAT(a.to_vector(), ElementsAre(1, 2, 200, 255));
  Arrayu8(255 - a).read(pixels);
  EXPECT_EQ(pixels(1, 0), 55);
}

TEST(Containers, AWrongLengthThrows) {
  std::vector<float> values(3);
  EXPECT_THROW((void)make({2, 2}, values), Error);
  EXPECT_THROW(ones_f32(4).read(values), Error);
}

TEST(Eigen, AColumnOrARowIsAVectorOfHeightOne) {
  Eigen::VectorXf column{{1, 2, 3}};
  EXPECT_EQ(make(column).shape(), Shape(3));
  EXPECT_EQ(make(column.transpose()).shape(), Shape(3));
  (make(column) * 2).read(column);
  EXPECT_THAT(column, ElementsAre(2, 4, 6));
}

TEST(Eigen, AnArrayOfDoublesKeepsItsType) {
  Eigen::ArrayXd values{{0.1, 0.2}};
  static_assert(std::is_same_v<decltype(make(values)), Arrayf64>);
  (-make(values)).read(values);
  EXPECT_THAT(values, ElementsAre(-0.1, -0.2));
}

template <class Matrix>
class EigenMatrix : public testing::Test {
 protected:
  Matrix matrix_{{1, 2, 3}, {4, 5, 6}};
};
using StorageOrders = testing::Types<Eigen::MatrixXf, RowMajor>;
TYPED_TEST_SUITE(EigenMatrix, StorageOrders, );

TYPED_TEST(EigenMatrix, RowsStayRowsOnTheWayIn) {
  const Arrayf32 a = make(this->matrix_);
  EXPECT_EQ(a.shape(), Shape(3, 2));
  EXPECT_THAT(a.to_vector(), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(matmul(a, make({1.0f, 10.0f, 100.0f})).to_vector(), ElementsAre(321, 654));
}

TYPED_TEST(EigenMatrix, RowsStayRowsOnTheWayOut) {
  index_f32(0, 3, 2).read(this->matrix_);
  EXPECT_TRUE(this->matrix_ == (TypeParam{{0, 1, 2}, {0, 1, 2}}));
}

TYPED_TEST(EigenMatrix, StridedPartsAndExpressionsGoIn) {
  EXPECT_THAT(make(this->matrix_.row(1)).to_vector(), ElementsAre(4, 5, 6));
  EXPECT_THAT(make(this->matrix_.col(1)).to_vector(), ElementsAre(2, 5));
  EXPECT_THAT(make(this->matrix_.block(0, 1, 2, 2)).to_vector(), ElementsAre(2, 3, 5, 6));
  EXPECT_THAT(make(this->matrix_.block(1, 1, 1, 2)).to_vector(), ElementsAre(5, 6));
  EXPECT_THAT(make(-this->matrix_.transpose()).to_vector(), ElementsAre(-1, -4, -2, -5, -3, -6));
}

TYPED_TEST(EigenMatrix, AReadIntoABlockLeavesTheRestAlone) {
  make({2, 2}, {7.0f, 8.0f, 9.0f, 10.0f}).read(this->matrix_.block(0, 1, 2, 2));
  EXPECT_TRUE(this->matrix_ == (TypeParam{{1, 7, 8}, {4, 9, 10}}));
}

TYPED_TEST(EigenMatrix, AReadOfAnotherShapeThrows) {
  expect_error<ShapeError>([&] { ones_f32(2, 3).read(this->matrix_); }, "in rows of 2 but the matrix has 2 rows of 3");
  EXPECT_THROW(ones_f32(2).read(this->matrix_.row(0)), ShapeError);
}

TEST(Eigen, AMapFollowsItsStride) {
  std::array<float, 4> values = {1, 2, 3, 4};
  const Eigen::Map<const Eigen::VectorXf, 0, Eigen::InnerStride<2>> even(values.data(), 2);
  (-make(even)).read(Eigen::Map<Eigen::VectorXf>(values.data() + 2, 2));
  EXPECT_THAT(values, ElementsAre(1, 2, -1, -3));
}

}  // namespace
}  // namespace steep::test
