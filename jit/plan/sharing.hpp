// Finds the reads in a map's loops that neighbouring work items share, for a GPU to stage in local memory.
#pragma once

#include <vector>

#include "jit/plan/fuse.hpp"
#include "jit/plan/inlined.hpp"

namespace steep::detail::jit {

/// A square group is this many vectors wide. Its loops fetch this many passes at a time, and a plain group's more.
inline constexpr std::size_t kSquareVectors = 16, kSquareStrip = 32, kPlainStrip = 256;

struct SharedRead {
  enum By { Group, Row, Column };
  Id gather;
  By by;  ///< the elements of the domain that read the same value in a pass
};

struct Sharing {
  std::vector<SharedRead> reads;
  bool square = false;    ///< a group covers several rows, so that both rows and columns share
  bool diverges = false;  ///< elements leave some loop at different times

  std::size_t strip() const { return square ? kSquareStrip : kPlainStrip; }
};

Sharing find_sharing(const Inlined&, const Fusion&, Id stage);

}  // namespace steep::detail::jit
