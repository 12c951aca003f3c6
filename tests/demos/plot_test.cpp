// The demos' SVG plot.
#include "demos/plot.hpp"

#include <gmock/gmock.h>

namespace steep::test {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Plot, EqualRatiosAreEqualDistances) {
  // The frame runs from 76 to 730 across, and from 72 to 404 down.
  const std::string svg =
      demo::to_svg({"", "", "", {{"a", {{0, 1}, {1, 0.01}, {2, 0.0001}}}, {"b", {{0, 0.01}, {2, 0.01}}}}});
  EXPECT_THAT(svg, HasSubstr("points='76.0,72.0 403.0,238.0 730.0,404.0 '"));
  EXPECT_THAT(svg, HasSubstr("points='76.0,238.0 730.0,238.0 '"));
  EXPECT_THAT(svg, HasSubstr(">1e-4<"));
}

TEST(Plot, EscapesTextAndLeavesOutWhatItCannotShow) {
  const std::string svg = demo::to_svg({"a<b & c", "", "", {{"one", {{0, 1}, {1, 0}, {2, NAN}}}, {"none", {}}}});
  EXPECT_THAT(svg, HasSubstr(">a&lt;b &amp; c<"));
  EXPECT_THAT(svg, Not(testing::ContainsRegex("nan|inf")));
}

}  // namespace
}  // namespace steep::test
