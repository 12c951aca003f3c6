// Works back from boxes of a trace's results to the boxes of every value that they need.
#pragma once

#include <optional>
#include <vector>

#include "core/ir/affine.hpp"
#include "core/ir/loops.hpp"
#include "lib/tiles/region.hpp"

namespace steep::detail::tiles {

/// Where a value comes from.
enum class Origin : std::uint8_t {
  Computed,
  Whole,  ///< memory that is taken as it is
  Parts,  ///< host memory, of which any region can be taken
};

struct Want {
  Id id;
  Box box;
};

/// Whether an instruction has the elements of its operand, in their order.
bool renames(const Trace&, Id);

class Demand {
 public:
  /// Each Input must have an origin in memory, and any other instruction may.
  Demand(const Trace&, std::span<const Origin>, std::span<const Want>);

  /// The boxes to compute, or to take from memory. Names for one array in one shape share those of their `home`.
  const std::vector<Box>& boxes(Id id) const { return boxes_[id]; }
  Id home(Id id) const { return home_[id]; }
  /// The instruction whose memory it names, or kNone.
  Id array(Id id) const { return array_[id]; }

  /// What a box of an instruction needs of operand k. A Wrap across the edge needs two boxes.
  std::vector<Box> of_operand(Id, const Box&, std::size_t k) const;
  /// An affine gather's index within a box, with coordinates from the box's origin.
  Affine<Id> index_in(Id gather, const Box&) const;
  /// Whether a gather takes so few of the elements between its first and last that it packs them.
  bool packs(Id gather, const Affine<Id>&) const;
  /// A view's number.
  std::int64_t number(Id view, std::size_t k) const;

  const Loops loops;

 private:
  void name_arrays();
  void add(Id, Box);
  Box computable(Id, const Box&) const;
  void spread_over_loop(Id loop);

  const Trace& trace_;
  const Program& program_;
  std::span<const Origin> origins_;
  std::vector<Id> home_, array_;
  std::vector<std::vector<Box>> boxes_;
};

}  // namespace steep::detail::tiles
