// The frame of a reduction whose vectors lie across the reduced axes, as in a sum of columns.
#include <fmt/format.h>

#include "jit/emit/reduction_frame.hpp"

namespace steep::detail::jit {
namespace {

class Across : ReductionFrame {
 public:
  using ReductionFrame::ReductionFrame;

  /// A work item takes a vector of columns, and some of their lanes one after another.
  void write(const Workload& work) {
    open_tasks(kernel_);
    position(kernel_, "rest", "task / " + size("vectors"));
    position(kernel_, "first", fmt::format("(task - rest * vectors) * {}", width_));
    const Term block = position(kernel_, "block", "rest / " + size("pieces"));
    position(kernel_, "piece", "rest - block * pieces");
    Tree tree(code_, accumulators_, width_, kAcrossLevels);
    {
      const Scope leaves(code_, fmt::format("for ({0} leaf = piece * {1}; leaf < (piece + 1) * {1}; leaf += {2})",
                                            index_, size("leaves"), work.lanes_at_once));
      position(kernel_, "top", fmt::format("leaf / {0} * {1} + leaf % {0}", kLanes, kChunk));
      code_.line(fmt::format("if (top >= {}) break;", size("length")));
      tree.add(reduce_lanes(work, block));
    }
    const State total = tree.root();
    ramp(kernel_, "first");
    const Term result = position(kernel_, "result", "block * inner + i");
    const Term slot = position(kernel_, "slot", fmt::format("piece * {} + result", size("results")));
    deliver(lanes_before(kernel_, "inner"), total, {result, Index::Pattern::Adjacent}, slot);
    code_.close();
  }

 private:
  /// The subtree over some neighbouring lanes of a vector of columns, from the row `top`.
  State reduce_lanes(const Workload& work, const Term& block) {
    const std::size_t count = work.lanes_at_once;
    const StateVariable lanes(code_, accumulators_.identity(), width_, "acc", std::to_string(count));
    for (std::size_t part = 0; part < count; ++part) lanes.set(accumulators_.identity(), std::to_string(part));
    const std::string whole =
        fmt::format("first + {} <= {} && top + {} < length", width_, size("inner"), kChunk - kLanes + count - 1);
    write_versions(kernel_, work, whole, "inner", [&](bool full, bool aligned) {
      const Index columns = ramp(kernel_, "first");
      const Lanes live = full ? Lanes{width_} : lanes_before(kernel_, "inner");
      const Scope steps(
          code_,
          full ? fmt::format("_Pragma(\"unroll {}\") for (int step = 0; step < {}; ++step)", 8 / count, kSteps)
               : fmt::format("_Pragma(\"nounroll\") for (int step = 0; step < {} && top + step * {} < length; ++step)",
                             kSteps, kLanes));
      const Scope parts(code_, fmt::format("_Pragma(\"unroll\") for (int part = 0; part < {}; ++part)", count));
      const Term k = position(kernel_, "k", fmt::format("top + part + step * {}", kLanes));
      if (!full && count > 1) code_.line("if (k >= length) continue;");
      Lowering body(
          kernel_, live,
          {kernel_.program, stage_.domain, {{axes_below(axes_), columns}, {axes_, {k}}, {axes_above(axes_), {block}}}},
          aligned);
      const State element = elements(body, k);
      lanes.set(accumulators_.combine(lanes.get("part"), element), "part");
    });
    std::vector<State> level(count);
    for (std::size_t part = 0; part < count; ++part) level[part] = lanes.get(std::to_string(part));
    for (std::size_t gap = 1; gap < count; gap *= 2) {
      for (std::size_t left = 0; left < count; left += 2 * gap)
        level[left] = accumulators_.combine(level[left], level[left + gap]);
    }
    return level[0];
  }
};

}  // namespace

void write_across(KernelWriter& kernel, const Workload& work) { Across(kernel).write(work); }

}  // namespace steep::detail::jit
