// What the frames of reductions share. All follow the order in core/ir/order.hpp, whatever the Geometry.
#pragma once

#include "core/ir/order.hpp"
#include "jit/emit/accumulator.hpp"
#include "jit/emit/frame.hpp"

namespace steep::detail::jit {

using order::kChunk;
using order::kLanes;
using order::kSteps;

class ReductionFrame {
 public:
  /// `axes` are those of the stage's reductions, unless it has none.
  explicit ReductionFrame(KernelWriter&, AxisSet axes = 0);

  /// The kernel that joins the segments of an Along or an Across.
  void finish(Form first);

 protected:
  Value size(std::string_view name) { return kernel_.signature.size(name); }
  StateVariable variable(std::string_view stem, int width);
  /// Finds the task and the member of a GPU's work item. Gives the local memory in which teams join.
  StateVariable open_team();
  /// The first member gets the state of the first `holders`.
  State join_team(const StateVariable& shared, const State& own, const Value& holders);
  /// The same for states that are in `shared` already, `distance` apart.
  State join_holders(const StateVariable& shared, const Value& holders, const Value& distance = 1);
  State elements(Lowering& body, const Value& along);
  /// Each field of the segments' states has a stretch of its own.
  Value partials(const State& state, std::size_t field);
  void store_segment(const Lanes& lanes, const State& total, const Index& slot);
  /// On a CPU all the segments of a result, and on a GPU this member's share.
  State join_segments(const std::function<Value(const Value&)>& slot_of_segment, const Lanes& lanes = {});
  void deliver(const Lanes& lanes, const State& total, const Index& result, const Value& slot);
  void write_epilogue(const Lanes& lanes, const State& total, const Index& result);

  KernelWriter& kernel_;
  Code& code_;
  const Stage& stage_;
  Accumulators accumulators_;
  AxisSet axes_;
  bool several_blocks_;
  int width_;
  Value task_;
  Value member_;  ///< on a GPU, the work item's number within its team

 private:
  State load_segment(const Value& slot, const Lanes&);
  /// A CPU joins the segments of neighbouring columns together.
  void finish_vectors();
};

}  // namespace steep::detail::jit
