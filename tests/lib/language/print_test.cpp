// Printing through << and fmt.
#include <fmt/format.h>

#include <iomanip>
#include <sstream>

#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

template <class... Items>
std::string streamed(const Items&... items) {
  std::ostringstream out;
  (out << ... << items);
  return out.str();
}

TEST(Printing, NestsOneBracketForEachAxis) {
  EXPECT_EQ(streamed(make({1.5, -2.0})), "[1.5, -2]");
  EXPECT_EQ(streamed(Arrayi32(7), Arrayf32()), "[7][]");
  EXPECT_EQ(streamed(make({2, 2}, {1, 2, 3, 4})), "[[1, 2],\n [3, 4]]");
  EXPECT_EQ(streamed(make({1, 2, 2}, {1, 2, 3, 4})), "[[[1],\n  [2]],\n [[3],\n  [4]]]");
  EXPECT_EQ(streamed(Shape(3, 4), ';', Shape(3, 1, 1, 2)), "3 x 4;3 x 1 x 1 x 2");
}

TEST(Printing, AbridgesLongArrays) {
  EXPECT_EQ(streamed(index_i32(0, 1000)), "[0, 1, 2, ..., 997, 998, 999]");
  EXPECT_EQ(streamed(index_i32(1, 1, 200)), "[[0],\n [1],\n [2],\n ...,\n [197],\n [198],\n [199]]");
}

TEST(Printing, AppliesTheStreamsFormatToEachElement) {
  EXPECT_EQ(streamed(std::fixed, std::setprecision(1), std::setw(5), make({0.26, 10.0})), "[  0.3,  10.0]");
  EXPECT_EQ(streamed(std::hex, std::setfill('0'), std::setw(3), make({255U, 1U})), "[0ff, 001]");
  EXPECT_EQ(streamed(std::boolalpha, make({true, false})), "[true, false]");
}

TEST(Printing, AppliesFmtsSpecificationToEachElement) {
  Arrayf32 a = make({0.1F, kInf});
  EXPECT_EQ(fmt::format("{} {:.2f}", a, a), "[0.1, inf] [0.10, inf]");
  EXPECT_EQ(fmt::format("{:#x}", make({255, 16})), "[0xff, 0x10]");
  EXPECT_EQ(fmt::format("{} {}", a > 1, a[Arrayi32(0)]), "[false, true] [0.1]");
}

TEST(Printing, IsARead) { EXPECT_THROW(streamed(gather(zeros_f32(2), make({0, 2}))), IndexError); }

}  // namespace
}  // namespace steep::test
