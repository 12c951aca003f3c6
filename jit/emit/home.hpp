// Where a work item keeps an array that it computes for itself.
#pragma once

#include "jit/emit/position.hpp"

namespace steep::detail::jit {

/// Its own memory has a vector for each position along the axes that are not independent: at `first`, and then `stride`
/// apart. Or else the home is a whole array, of which the work item uses only its own elements.
struct Home {
  Value array;
  Type type;
  AxisSet axes;  ///< those that it stores: all for a whole array
  Value first = 0, stride = 1;
  Id slot = kNone;  ///< of a whole array

  bool is_whole() const { return slot != kNone; }
  bool operator==(const Home& other) const { return same(array, other.array); }

  Value load_at(Code&, Locator&, const Lanes&, const Position&) const;
  void store_at(Code&, Locator&, const Lanes&, const Position&, const Value&) const;
};

/// For a load in a work item's short loop. A GPU starts none before the stores of the pass before, and so would wait
/// for memory in every pass.
void prefetch_along(Code&, const Value& array, const Value& place);

}  // namespace steep::detail::jit
