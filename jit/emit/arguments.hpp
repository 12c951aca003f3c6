// What a launch passes to a generated kernel.
#pragma once

#include <vector>

#include "jit/emit/geometry.hpp"
#include "jit/plan/inlined.hpp"

namespace steep::detail::jit {

/// Where a launch finds an argument.
struct Argument {
  enum class From : std::uint8_t {
    Array,     ///< the buffer of instruction `id`
    Number,    ///< the value at `binding`
    Extent,    ///< of the shape at `binding`, along `axis`
    Slot,      ///< the buffer of slot `id`, in a kernel of several stages
    Geometry,  ///< its `field`. In one launch, `id` counts the phases from 1.
    Table,     ///< the bindings' table
    Partials,  ///< the states of a reduction's segments
    Arrivals,  ///< the count of those that are complete
    Meetings,  ///< the words at which the work-groups of one launch meet
    Progress,  ///< where such a launch leaves the passes that a loop with a test has run
    Overflow,  ///< a buffer with the numbers and extents that did not fit the argument list
  };
  From from{};
  Type type{};  ///< of a number
  Id id = 0;
  Binding binding = {};
  Axis axis{};
  std::size_t Geometry::* field = nullptr;
  bool of_rider = false;  ///< it comes from the step whose work the kernel takes along; see write_rider

  bool operator==(const Argument&) const = default;
};

struct Arguments {
  std::vector<Argument> passed, overflow;
  bool takes_first_item = false;  ///< of its launch, since a long grid takes several
};

}  // namespace steep::detail::jit
