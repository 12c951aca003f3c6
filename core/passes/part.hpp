// A smaller trace that computes boxes of a trace's values, from only the regions of memory that they touch. It serves
// both tiles and partial uploads.
//
//     %0 = input : f32[1000]                      %0 = input : f32[101], the region from 300 on
//     %1 = slice %0, from 1 : f32[999]      ->    %1 = slice %0, from 1 : f32[100]
//     %2 = slice %0, from 0 : f32[999]            %2 = slice %0, from 0 : f32[100]
//     %3 = subtract %1 %2, wanted from 300 to 400 %3 = subtract %1 %2 : f32[100], output
//
// Each primitive has the rule for its own boxes.
#pragma once

#include "core/ir/builder.hpp"
#include "core/passes/region.hpp"

namespace steep::detail {

/// Where a value comes from.
enum class Origin : std::uint8_t {
  Computed,
  Whole,    ///< memory that is taken as it is
  Boxes,    ///< something of which any box can be taken
  Regions,  ///< host memory, of which any region can be taken
};

struct Want {
  Id id;
  Box box;
};

struct Part {
  /// It has one output for each Want. Its Inputs are bound to positions in `regions`.
  TraceBuilder builder;
  std::vector<Region> regions;

  /// Of its inputs and outputs.
  std::size_t bytes() const;
};

/// The trace is lowered. Each Input must have an origin other than Computed, and any other instruction may.
Part part_of(const Trace&, std::span<const Origin>, std::span<const Want>);

/// Whether an instruction has the elements of its operand, in their order.
bool renames(const Trace&, Id);

}  // namespace steep::detail
