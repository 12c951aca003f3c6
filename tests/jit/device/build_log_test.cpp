// Logs of a compiler that ignores #line, which PoCL cannot produce.
#include "jit/device/build_log.hpp"

#include <gtest/gtest.h>

namespace steep::detail::jit {
namespace {

TEST(BuildLog, PositionsFollowTheLineMarks) {
  const char* const source = "prelude\n#line 1 \"source\"\none\ntwo\n#line 7 \"a.h\"\nseven\n#line 20\ntwenty\n";
  EXPECT_EQ(with_marked_lines("<kernel>:4:9: error\n<kernel>:6:1: note\n<kernel>:8:2:", source),
            "source:2:9: error\na.h:7:1: note\na.h:20:2:");
  EXPECT_EQ(with_marked_lines("<kernel>:1:1: <kernel>: other.cl:4:", source), "<kernel>:1:1: <kernel>: other.cl:4:");
}

}  // namespace
}  // namespace steep::detail::jit
