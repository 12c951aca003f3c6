// The frame of a reduction whose vectors lie across the reduced axes, as in a sum of columns.
#include "jit/emit/reduction_frame.hpp"

namespace steep::detail::jit {
namespace {

class Across : ReductionFrame {
 public:
  using ReductionFrame::ReductionFrame;

  /// A work item takes a vector of columns, and some of their lanes one after another.
  void write(const Workload& work) {
    const Value task = open_tasks(kernel_), segments = size("segments"), leaves = size("leaves");
    const auto [vector, rest] = split_task(task);
    const Value first = position(kernel_, "first", vector * width_);
    const Value block = position(kernel_, "block", rest / segments);
    const Value segment = position(kernel_, "segment", rest - block * segments);
    Tree tree(code_, accumulators_, width_, kAcrossLevels);
    {
      const Value leaf = code_.counter("leaf", code_.index_type());
      const Scope loop(code_, For{leaf, segment * leaves, leaf < (segment + 1) * leaves, leaf + work.lanes_at_once});
      const Value top = position(kernel_, "top", leaf / kLanes * kChunk + leaf % kLanes);
      code_.break_if(top >= size("length"));
      tree.add(reduce_lanes(work, block, first, top));
    }
    const State total = tree.root();
    const Index columns = ramp(kernel_, first);
    const Value result = position(kernel_, "result", block * size("inner") + columns.base);
    const Value slot = position(kernel_, "slot", segment * size("results") + result);
    deliver(lanes_before(kernel_, columns, size("inner")), total, {result, Index::Pattern::Adjacent}, slot);
    code_.close();
  }

 private:
  /// Gives the vector of columns, and the block and segment. The tasks go through all blocks for a few columns, so that
  /// what the blocks share is still in a cache.
  std::pair<Value, Value> split_task(const Value& task) {
    constexpr std::size_t kVectorsOfStrip = 1024;
    Value vectors = size("vectors"), within = task, before = 0;
    if (several_blocks_) {
      const Value widest = position(kernel_, "widest", minimum(vectors, kVectorsOfStrip));
      const Value tasks_of_strip = position(kernel_, "tasks_of_strip", size("tasks") / vectors * widest);
      const Value strip = position(kernel_, "strip", task / tasks_of_strip);
      within = position(kernel_, "within", task - strip * tasks_of_strip);
      before = position(kernel_, "before", strip * widest);
      vectors = position(kernel_, "own_vectors", minimum(widest, vectors - before));
    }
    const Value rest = position(kernel_, "rest", within / vectors);
    return {before + (within - rest * vectors), rest};
  }

  /// The subtree over some neighbouring lanes of the vector of columns at `first`, from the row `top`.
  State reduce_lanes(const Workload& work, const Value& block, const Value& first, const Value& top) {
    const std::size_t count = work.lanes_at_once;
    const Value inner = size("inner"), length = size("length");
    const StateVariable lanes(code_, accumulators_.identity(), width_, "acc", count);
    for (std::size_t part = 0; part < count; ++part) lanes.set(accumulators_.identity(), part);
    const Value whole = first + width_ <= inner && top + (kChunk - kLanes + count - 1) < length;
    write_versions(kernel_, work, whole, inner, [&](bool full, bool aligned) {
      const Index columns = ramp(kernel_, first);
      const Lanes live = full ? Lanes{width_} : lanes_before(kernel_, columns, inner);
      const Value step = code_.counter("step", Type::I32);
      const Value more = full ? step < kSteps : step < kSteps && top + step * kLanes < length;
      const Scope steps(code_, For{step, 0, more, step + 1, full ? unroll_by(8 / count) : kNeverUnroll});
      const Value part = code_.counter("part", Type::I32);
      const Scope parts(code_, For{part, 0, part < count, part + 1, kUnrollFully});
      const Value k = position(kernel_, "k", top + part + step * kLanes);
      if (!full && count > 1) code_.continue_if(k >= length);
      Lowering body(
          kernel_, live,
          {kernel_.program, stage_.domain, {{axes_below(axes_), columns}, {axes_, {k}}, {axes_above(axes_), {block}}}},
          aligned);
      const State element = elements(body, k);
      lanes.set(accumulators_.combine(lanes.get(part), element), part);
    });
    std::vector<State> level(count);
    for (std::size_t part = 0; part < count; ++part) level[part] = lanes.get(part);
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
