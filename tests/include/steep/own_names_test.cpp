// <steep/steep.hpp> leaves a program the names that Steep's other headers declare.
#include <gtest/gtest.h>

#include <steep/steep.hpp>

namespace {
namespace program_with_own_names {

struct Range {
  int first;
};

}  // namespace program_with_own_names

TEST(OwnNames, AProgramMayHaveItsOwnRange) {
  using namespace steep;
  using namespace program_with_own_names;
  const Range range{1};
  EXPECT_EQ(make({4, 5, 6})(range.first).read_scalar(), 5);
}

}  // namespace
