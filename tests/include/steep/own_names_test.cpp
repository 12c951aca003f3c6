// <steep/steep.hpp> leaves a program the names that Steep's other headers declare.
#include <gtest/gtest.h>

#include <steep/steep.hpp>

namespace {
namespace program_with_own_names {

struct Range {
  int first;
};
constexpr int gradient = 1, vjp = 2, jvp = 3, stop_gradient = 4;
constexpr int fft = 1, real = 2, polar = 3, filter = 4, pad = 5, unique = 6, sigmoid = 7, brownian_bridge = 8;
constexpr int solve = 1, cholesky = 2, least_squares = 3, gmres = 4, bicgstab = 5, multigrid = 6;
constexpr int define_function = 1, with_gradient = 2, UseRewrite = 3;
struct Triangle {};
struct NumericError {};

}  // namespace program_with_own_names

TEST(OwnNames, AProgramMayHaveItsOwnRange) {
  using namespace steep;
  using namespace program_with_own_names;
  const Range range{1};
  EXPECT_EQ(make({4, 5, 6})(range.first).read_scalar(), 5);
}

TEST(OwnNames, AProgramMayHaveItsOwnGradient) {
  using namespace steep;
  using namespace program_with_own_names;
  EXPECT_EQ(sum(make({gradient, vjp, jvp, stop_gradient})).read_scalar(), 10);
}

TEST(OwnNames, AProgramMayHaveItsOwnFftAndFilter) {
  using namespace steep;
  using namespace program_with_own_names;
  EXPECT_EQ(sum(make({fft, real, polar, filter, pad, unique, sigmoid, brownian_bridge})).read_scalar(), 36);
}

TEST(OwnNames, AProgramMayHaveItsOwnExtensions) {
  using namespace steep;
  using namespace program_with_own_names;
  EXPECT_EQ(sum(make({define_function, with_gradient, UseRewrite})).read_scalar(), 6);
}

TEST(OwnNames, AProgramMayHaveItsOwnSolvers) {
  using namespace steep;
  using namespace program_with_own_names;
  static_assert(std::is_empty_v<Triangle> && std::is_empty_v<NumericError>);
  EXPECT_EQ(sum(make({solve, cholesky, least_squares, gmres, bicgstab, multigrid})).read_scalar(), 21);
}

}  // namespace
