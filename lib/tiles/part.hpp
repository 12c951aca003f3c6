// A smaller trace that computes boxes of a trace's values, from only the regions of memory that they touch.
#pragma once

#include "lib/tiles/demand.hpp"

namespace steep::detail::tiles {

struct Part {
  /// It has one output for each Want. Its Inputs are bound to positions in `regions`.
  TraceBuilder builder{0};
  std::vector<Region> regions;

  Id add_slice(Id source, Axis, std::size_t first, std::size_t count);
  Id add_reshape(Id source, const Shape&);
  /// Of its inputs and outputs.
  std::size_t bytes() const;
};

Part part_of(const Trace&, std::span<const Origin>, std::span<const Want>);

}  // namespace steep::detail::tiles
