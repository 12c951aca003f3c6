// Where the lanes of a load or a store lie in an array. An array is a Value that is a pointer.
#pragma once

#include "jit/kernel/value.hpp"

namespace steep::detail::jit {

/// One position for each lane: `base` plus what the pattern adds.
struct Index {
  using Pattern = LanePattern;
  Value base;
  Pattern pattern = Pattern::Same;
  Value offsets = {};
  int skew = 0;            ///< if not 0, the lanes are Adjacent and start this far past a multiple of the width
  bool may_stray = false;  ///< as a coordinate, it may lie outside its axis; see jit/emit/loads.cpp

  bool is_ramp() const { return pattern == Pattern::Aligned || pattern == Pattern::Adjacent; }
  bool has_known_alignment() const { return pattern == Pattern::Aligned || skew != 0; }
  bool has_offsets() const { return pattern >= Pattern::Nearby; }
  bool operator==(const Index& other) const {
    return pattern == other.pattern && skew == other.skew && may_stray == other.may_stray && same(base, other.base) &&
           same(offsets, other.offsets);
  }
};

/// The lanes that one copy of a kernel's body works on.
struct Lanes {
  int width = 1;
  Value live = {};  ///< how many hold elements; empty when all do

  bool full() const { return live.empty(); }
  Value count() const { return full() ? Value(width) : live; }
};

/// One element of an array, which may itself be a vector.
Value load(const Value& array, const Value& position);
/// One element for each lane, of the computed type. `streams` says that the next vectors of the domain read the next
/// elements. In private and local memory, the lanes must be a full ramp.
Value load(const Value& array, const Index&, const Lanes&, bool streams = false);
/// The same memory, as an array of other elements.
Value as_array_of(const Value& array, Type, int width = 1);

}  // namespace steep::detail::jit
