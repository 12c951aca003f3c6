// hash_bytes against the values of the compiled libxxhash 0.8.1. The disk cache's names depend on them.
#include "core/support/hash.hpp"

#include <gtest/gtest.h>

#include <string>

namespace steep::test {
namespace {

TEST(HashBytes, IsXxh3ForEmptyShortAndLongInput) {
  const std::string long_text(5000, 'x');
  EXPECT_EQ(detail::hash_bytes(nullptr, 0), 0x2d06800538d394c2U);
  EXPECT_EQ(detail::hash_bytes("steep", 5), 0x4fb6c108a9941fecU);
  EXPECT_EQ(detail::hash_bytes(long_text.data(), long_text.size()), 0x8d8567cbc9ee3d90U);
}

TEST(HashBytes, TakesASeed) { EXPECT_EQ(detail::hash_bytes("steep", 5, 7), 0x4e4ed4d1b75dc8c1U); }

}  // namespace
}  // namespace steep::test
