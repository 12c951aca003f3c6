// What Chai adds to the array language, written as its users wrote it.
#include <chai/chai.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <vector>

#include "tests/support/engines.hpp"

using namespace chai;
using namespace std;

namespace {

using testing::ElementsAre;
using ChaiLanguage = steep::test::OnEachEngine;

TEST_P(ChaiLanguage, Make1OfAVectorGivesOneScalarForEachBatchItem) {
  float first[2] = {1, 2}, second[2] = {3, 4};
  const vector<float*> data{first, second};
  vector<float> scales{10, 100};
  Arrayf32 A = make1(2, data), S = make1(scales);
  EXPECT_EQ(S.shape(), Shape(1, 1, 1, 2));
  EXPECT_THAT(sum(A * S).read_scalar(2), ElementsAre(30, 700));
  (A * S).read1(data, 2 * sizeof(float));
  EXPECT_THAT(second, ElementsAre(300, 400));
}

TEST_P(ChaiLanguage, MatmulOfTwoVectorsIsTheirOuterProduct) {
  const double x[2] = {1, 2}, y[3] = {3, 4, 5};
  Arrayf64 X = make1(2, x), Y = Arrayf64::make1(3, y);
  Arrayf64 C = matmul(X, Y);
  EXPECT_EQ(C.shape(), Shape(3, 2));
  EXPECT_THAT(C.to_vector(), ElementsAre(3, 4, 5, 6, 8, 10));
  EXPECT_THAT(matmul(X, Y, C, 2, -1).to_vector(), ElementsAre(3, 4, 5, 6, 8, 10));
  EXPECT_THAT(steep::matmul(X, X).to_vector(), ElementsAre(5));
}

TEST_P(ChaiLanguage, MatmulOfAMatrixIsTheUsualProduct) {
  const int a[4] = {1, 2, 3, 4}, x[2] = {1, 10};
  Arrayi32 A = make2(2, 2, a), X = chai::make1(2, x);
  EXPECT_THAT(matmul(A, X).to_vector(), ElementsAre(21, 43));
  EXPECT_THAT(chai::matmul(A, A).to_vector(), ElementsAre(7, 10, 15, 22));
}

TEST_P(ChaiLanguage, DrawsTakeABatchCountAfterTheHeight) {
  RNGf32 G(RNG_DEFAULT, 271828), replay = G;
  RNGu32 U(RNG_THREEFRY, 1), replay_u = U;
  Arrayf32 X = rng_uniform_make(G, 5, 2, 3, 2.0, 4.0), Z = rng_normal_make(G, 5, 2, 3);
  Arrayu32 W = rng_uniform_make(U, 5, 2, 3);
  for (const Shape& shape : {X.shape(), Z.shape(), W.shape()}) EXPECT_EQ(shape, Shape(5, 2, 1, 3));
  EXPECT_EQ(X.to_vector(), rng_uniform_make(replay, 30, 1, 2.0, 4.0).to_vector());
  EXPECT_EQ(Z.to_vector(), rng_normal_make(replay, 30, 1).to_vector());
  EXPECT_EQ(W.to_vector(), rng_uniform_make(replay_u, 30, 1).to_vector());
}

TEST_P(ChaiLanguage, NamesThatTheStandardLibraryHasTooServeArraysAndNumbers) {
  Arrayf32 A = index_f32(0, 3) - 1, B = zeros_f32(3);
  Arrayf32 C = max(A, B) + min(A, B) * sqrt(abs(A * 4)) + cond(A < 0, 10, 0) + floor(exp(B));
  EXPECT_THAT(C.to_vector(), ElementsAre(9, 1, 2));
  EXPECT_EQ(max(abs(-2), min(1, 5)) + sqrt(4.0), 4);
}

STEEP_ON_BOTH_ENGINES(ChaiLanguage);

template <class T>
concept SteepMakesScalars = requires(vector<T> scalars) { steep::make1(scalars); };
template <class T>
concept SteepDrawsBatches = requires(RNG<T> rng) { steep::rng_normal_make(rng, 1, 1, 1); };
static_assert(!SteepMakesScalars<float> && !SteepDrawsBatches<float>, "these belong to chai:: alone");

}  // namespace
