// A Program with the stages that fusion gave it. The body of each replayed loop can be made a Nest in turn, so that one
// kernel can walk several stages and the loops among them.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "jit/plan/fuse.hpp"
#include "jit/plan/inlined.hpp"

namespace steep::detail::jit {

/// The work of a stage, as far as a Program tells it.
struct StageCost {
  std::size_t each = 1;  ///< for each element of the domain, with kAssumedPasses in each loop
  /// For each loop with a count: that number, and the cost of a pass.
  std::vector<std::pair<Id, std::size_t>> counted_loops = {};
  std::vector<Id> products = {};  ///< whose rows may be of any length

  /// With the loops' real counts.
  std::size_t for_each_element(const Bindings&) const;
  double in_all(const Trace&, Id domain) const;
};

struct Nest {
  /// `path` leads to the Program's Bindings; see Binding.
  Nest(const Program&, Fusion, std::vector<std::uint32_t> path = {}, Id test_of_loop = kNone);

  /// The same stages in another order.
  Nest in_order(Fusion) const;

  /// For each instruction, whether a stage computes or loads it for its elements. What loops need is left out.
  std::vector<bool> needed_by(Id stage) const;
  /// The work of a stage in all, for the sizes of a trace.
  double work_of(Id stage, const Trace&) const;
  /// Whether a stage draws several random numbers.
  bool draws(Id stage) const;
  /// The stages that the test needs, which come first. If it fails, they must have left the carries as they were.
  Id stages_of_test() const { return test == kNone ? 0 : fusion.stage_of[test] + 1; }
  /// The last stage that has to do with a stored value, or kNone for an output.
  Id last_stage_of(Id id) const { return last_stages_[id]; }
  /// Whether a stage is the last to need an operand of its patch or loop, and takes it only once.
  bool consumes(Id stage, Id operand) const;

  /// The body of a replayed loop, for a work item that has one position along `independent`.
  std::shared_ptr<const Nest> body_in_work_item(Id loop, AxisSet independent) const;
  /// The same for a whole launch. Each next value has memory of its own, and the test is a single truth value. Null if
  /// it needs more arrays than a kernel takes.
  std::shared_ptr<const Nest> body_in_launch(Id loop) const;

  Inlined program;
  Fusion fusion;
  Id test;
  std::vector<StageCost> costs;  ///< for each stage

 private:
  void survey_stages();
  StageCost cost_of_stage(Id stage) const;
  std::shared_ptr<const Nest> nested(Id loop, const Program& body, std::optional<AxisSet> independent) const;

  std::vector<Id> last_stages_;
};

}  // namespace steep::detail::jit
