// The frame of a reduction whose vectors lie across the reduced axes, as in a sum of columns.
#include "jit/emit/reduction_frame.hpp"

namespace steep::detail::jit {
namespace {

class Across : ReductionFrame {
 public:
  using ReductionFrame::ReductionFrame;

  /// A work item takes a vector of columns, and some of their lanes one after another.
  void write(const Workload& work) {
    const Value task = open_tasks(kernel_), leaves = size("leaves");
    const auto [vector, block, segment] = split_task(task, size("vectors"), kVectorsOfBand);
    const Value first = position(kernel_, "first", vector * width_);
    Tree tree(code_, accumulators_, width_, kAcrossLevels);
    {
      const Value leaf = code_.counter("leaf", code_.index_type());
      const Scope loop(code_, For{leaf, segment * leaves, leaf < (segment + 1) * leaves, leaf + work.lanes_at_once});
      tree.add(reduce_lanes(work, block, first, top_of(leaf)));
    }
    deliver_columns(tree.root(), block, segment, first);
    code_.close();
  }

  /// A work item takes a strip of such vectors, and goes along a few rows of it at a time. Memory gives a CPU a few
  /// long stretches twice as fast as a little of many rows.
  void write_in_strips(const Workload& work) {
    constexpr std::size_t kRowsAtOnce = 4;
    const Value task = open_tasks(kernel_), leaves = size("leaves"), widest = size("tile_columns");
    const Task own = split_task(task, size("tiles_across"), kVectorsOfBand / widest);
    const Value &strip = own.part, &block = own.block, &segment = own.segment;
    const Value count = position(kernel_, "own_columns", minimum(widest, size("vectors") - strip * widest));
    const StateVariable lanes(code_, accumulators_.identity(), width_, "lanes", kStatesOfStrip);
    const auto each_vector = [&](const auto& write_one) {
      const Value vector = code_.counter("vector", code_.index_type());
      const Scope loop(code_, For{vector, 0, vector < count, vector + 1, kNeverUnroll});
      write_one(vector, position(kernel_, "first", (strip * widest + vector) * width_));
    };
    const auto each_leaf = [&](const auto& write_one) {
      const Value leaf = code_.counter("leaf", code_.index_type());
      const Scope loop(code_, For{leaf, 0, leaf < leaves, leaf + 1, kNeverUnroll});
      write_one(position(kernel_, "states", leaf * widest), top_of(segment * leaves + leaf));
    };

    each_leaf([&](const Value& states, const Value& top) {
      const Value done = code_.counter("rows_done", Type::I32);
      const Value more = done < kSteps && top + done * kLanes < size("length");
      const Scope rows(code_, For{done, 0, more, done + kRowsAtOnce, kNeverUnroll});
      each_vector([&](const Value& vector, const Value& first) {
        const StateVariable lane(code_, accumulators_.identity(), width_, "acc", 1);
        lane.set(accumulators_.identity(), 0);
        {
          const Scope later(code_, If{done > 0});
          lane.set(lanes.get(states + vector), 0);
        }
        add_rows(work, lane, {block, first, position(kernel_, "upper", top + done * kLanes)}, kRowsAtOnce);
        lanes.set(lane.get(0), states + vector);
      });
    });
    each_vector([&](const Value& vector, const Value& first) {
      Tree tree(code_, accumulators_, width_, kAcrossLevels);
      each_leaf([&](const Value& states, const Value&) { tree.add(lanes.get(states + vector)); });
      deliver_columns(tree.root(), block, segment, first);
    });
    code_.close();
  }

 private:
  /// The tasks go through all blocks for a band of columns, so that what the blocks share is still in a cache.
  static constexpr std::size_t kVectorsOfBand = 1024;

  struct Task {
    Value part;  ///< of a row: a vector or a strip
    Value block, segment;
  };
  struct Corner {
    Value block, first, top;
  };

  Task split_task(const Value& task, Value parts, const Value& parts_of_band) {
    Value within = task, before = 0;
    if (several_blocks_) {
      const Value widest = position(kernel_, "widest", minimum(parts, parts_of_band));
      const Value tasks_of_band = position(kernel_, "tasks_of_band", size("tasks") / parts * widest);
      const Value band = position(kernel_, "band", task / tasks_of_band);
      within = position(kernel_, "within", task - band * tasks_of_band);
      before = position(kernel_, "before", band * widest);
      parts = position(kernel_, "own_parts", minimum(widest, parts - before));
    }
    const Value rest = position(kernel_, "rest", within / parts), segments = size("segments");
    const Value block = position(kernel_, "block", rest / segments);
    return {position(kernel_, "part_of_row", before + (within - rest * parts)), block,
            position(kernel_, "segment", rest - block * segments)};
  }

  /// The first row of a lane. It ends the loop over lanes if there is none.
  Value top_of(const Value& leaf) {
    Value top = position(kernel_, "top", leaf / kLanes * kChunk + leaf % kLanes);
    code_.break_if(top >= size("length"));
    return top;
  }

  void deliver_columns(const State& total, const Value& block, const Value& segment, const Value& first) {
    const Index columns = ramp(kernel_, first);
    const Value result = position(kernel_, "result", block * size("inner") + columns.base);
    const Value slot = position(kernel_, "slot", segment * size("results") + result);
    deliver(lanes_before(kernel_, columns, size("inner")), total, {result, Index::Pattern::Adjacent}, slot);
  }

  /// Adds so many steps to each of some neighbouring lanes, for one vector of columns.
  void add_rows(const Workload& work, const StateVariable& lanes, const Corner& corner, std::size_t rows) {
    const std::size_t count = work.lanes_at_once;
    const Value &block = corner.block, &first = corner.first, &top = corner.top;
    const Value inner = size("inner"), length = size("length");
    const Value whole = first + width_ <= inner && top + ((rows - 1) * kLanes + count - 1) < length;
    write_versions(kernel_, work, whole, inner, [&](bool full, bool aligned) {
      const Index columns = ramp(kernel_, first);
      const Lanes live = full ? Lanes{width_} : lanes_before(kernel_, columns, inner);
      const Value step = code_.counter("step", Type::I32);
      const Value more = full ? step < rows : step < rows && top + step * kLanes < length;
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
  }

  /// The subtree over some neighbouring lanes of the vector of columns at `first`, from the row `top`.
  State reduce_lanes(const Workload& work, const Value& block, const Value& first, const Value& top) {
    const std::size_t count = work.lanes_at_once;
    const StateVariable lanes(code_, accumulators_.identity(), width_, "acc", count);
    for (std::size_t part = 0; part < count; ++part) lanes.set(accumulators_.identity(), part);
    add_rows(work, lanes, {block, first, top}, kSteps);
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

void write_across(KernelWriter& kernel, const Workload& work) {
  if (work.takes_strips) {
    Across(kernel).write_in_strips(work);
  } else {
    Across(kernel).write(work);
  }
}

}  // namespace steep::detail::jit
