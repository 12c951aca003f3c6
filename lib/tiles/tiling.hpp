// Cuts the work for one value of a trace into tiles that fit a budget. It needs no device.
#pragma once

#include "core/passes/part.hpp"

namespace steep::detail::tiles {

struct Tile {
  Part part;
  /// Where each output goes, in an array of its own with a row of results for each segment.
  std::vector<Region> targets;
};

class Tiling {
 public:
  /// One tile for all of it.
  Tiling(const Trace&, std::span<const Origin>, Id result);
  /// Halves the tiles until their inputs and outputs fit. False if that stops helping first.
  bool shrink(std::size_t budget);

  std::size_t count() const;
  Tile tile(std::size_t number) const;
  /// A reduction may be cut along its length. Its tiles then give the states of interp/segments.hpp.
  std::size_t segments() const { return axes_ == 0 ? 1 : divide_up(length(), segment_length()); }
  std::size_t length() const { return domain_[along_]; }
  std::size_t segment_length() const { return tile_[along_]; }

 private:
  std::size_t bytes() const { return std::max(tile(0).part.bytes(), tile(count() / 2).part.bytes()); }
  Tile reduction(const Box&) const;

  const Trace& trace_;
  std::span<const Origin> origins_;
  Id result_;
  AxisSet axes_ = 0;      // that are reduced
  Axis along_ = Axis::X;  // the first of them, which stands for them all in the domain
  Shape domain_, tile_;
};

}  // namespace steep::detail::tiles
