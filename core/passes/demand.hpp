// Works back from boxes of a trace's results to the boxes of every value that they need.
#pragma once

#include <map>
#include <vector>

#include "core/ir/rules.hpp"
#include "core/passes/part.hpp"

namespace steep::detail {

/// How a loop is run for some boxes of its results.
struct LoopPart {
  std::optional<Box> box;  ///< of its elements, to which each carry broadcasts; without one, the loop runs whole
  Part body = {};          ///< for that box
};

class Demand {
 public:
  Demand(const Trace&, std::span<const Origin>, std::span<const Want>);

  /// The boxes to compute, or to take from memory. Names for one array in one shape share those of their `home`.
  const std::vector<Box>& boxes(Id id) const { return boxes_[id]; }
  Id home(Id id) const { return home_[id]; }
  /// The instruction whose memory it names, or kNone.
  Id array(Id id) const { return array_[id]; }
  /// Whether it names memory of which any region can be taken.
  bool has_regions(Id id) const { return array_[id] != kNone && origins_[array_[id]] == Origin::Regions; }
  /// Null for a loop that is not needed.
  const LoopPart* loop(Id) const;

  void add(Id, Box);

 private:
  void name_arrays();
  Box computable(Id, const Box&) const;
  void plan_loop(Id);

  const Trace& trace_;
  const Program& program_;
  std::span<const Origin> origins_;
  std::vector<Id> home_, array_;
  std::vector<std::vector<Box>> boxes_;
  std::map<Id, LoopPart> loops_;
};

/// What the two runs of the primitives' rules share: the first finds the Demand, and the second writes the Part.
class PartCut : public Cut {
 public:
  PartCut(TraceBuilder& builder, const InstructionView& instruction, const Box& wanted, const Demand& demand)
      : Cut(builder, instruction, wanted), demand_(demand) {}

  /// Runs the instruction's rule.
  Id write();
  /// The same for a loop. Gives a Result for each carry.
  std::vector<Id> write_loop(const LoopPart&);

  std::optional<Id> pack(Id vector, const AffineForm<Id>&) final;
  /// Memory, as an input.
  virtual Id take(const Region&, const Shape&) = 0;

 protected:
  ~PartCut() = default;

 private:
  const Demand& demand_;
};

}  // namespace steep::detail
