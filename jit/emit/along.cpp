// The frame of a reduction whose vectors lie along the reduced axes.
#include "jit/emit/reduction_frame.hpp"

namespace steep::detail::jit {
namespace {

class Along : ReductionFrame {
 public:
  using ReductionFrame::ReductionFrame;

  /// A team of work items takes a segment. Each holds four lanes of one chunk, or with a spread, four elements.
  void on_gpu(const Workload& work) {
    const StateVariable shared = open_team();
    if (several_blocks_) take_rows_first();
    const StateVariable lanes = variable("acc", width_);
    spread_ = work.can_spread ? size("spread") : Value(1);
    first_step_ = position(kernel_, "first_step", member_ / members() & (spread_ - 1));
    if (work.cost > kLightOnGpu && stage_.stores.empty()) {
      run_in_step(lanes);
    } else {
      run_apart(work, lanes);
    }
    if (work.can_spread) join_steps(lanes);
    const State total =
        join_team(shared, accumulators_.fold(lanes.get()), choose(spread_ > 1, members(), size("team")));
    if (work.self_joins) return finish_in_last_group(work, shared, total);
    const Scope leader(code_, If{member_ == 0 && task_ < size("tasks")});
    const Value slot = position(kernel_, "slot", task_);
    deliver({}, total, {position(kernel_, "result", task_ / size("segments"))}, slot);
  }

  /// A work item takes whole chunks, and holds their lanes in four vectors.
  void on_cpu(const Workload& work) {
    run_task_on_cpu(work, open_tasks(kernel_));
    code_.close();
  }

  void run_task_on_cpu(const Workload& work, const Value& task) {
    task_ = task;
    const Value segment = split_task(task_);
    const Value leaves = size("leaves");
    const Value segment_end =
        position(kernel_, "segment_end", minimum(size("length"), (segment + 1) * leaves * kChunk));
    if (stage_.reductions.empty()) return map_segment(work, segment * leaves * kChunk, segment_end);
    Tree tree(code_, accumulators_, 1, kTreeLevels);
    {
      const Value chunk = code_.counter("chunk", code_.index_type());
      const Scope chunks(code_, For{chunk, segment * leaves * kChunk, chunk < segment_end, chunk + kChunk});
      tree.add(reduce_chunk(work, chunk));
    }
    const State total = tree.root();
    if (work.self_joins) {
      write_epilogue({}, join_in_last_task(total), {});
      if (work.has_tail) write_tail(kernel_);
    } else {
      deliver({}, total, {row_}, position(kernel_, "slot", task_));
    }
  }

  /// One stage of a kernel that takes rows through several. No barrier stands in a branch, which PoCL miscompiles.
  void run_part_on_gpu(const Workload& work, const Value& task, const Value& member, const Value& runs) {
    task_ = task;
    member_ = member;
    spread_ = 1;
    first_step_ = 0;
    const StateVariable lanes = variable("acc", width_);
    {
      const Scope part(code_, If{runs});
      code_.keep_within();
      run_apart(work, lanes);
    }
    if (stage_.reductions.empty()) return;
    const StateVariable shared(code_, accumulators_.identity(), 1, "shared", kLargestGroup, Space::Local);
    const State total = join_team(shared, accumulators_.fold(lanes.get()), size("team"));
    const Scope leader(code_, If{runs && member_ == 0 && task_ < size("tasks")});
    code_.keep_within();
    deliver({}, total, {position(kernel_, "result", task_ / size("segments"))}, task_);
  }

 private:
  void map_segment(const Workload& work, const Value& begin, const Value& end) {
    const Value first = code_.counter("first", code_.index_type());
    const Scope vectors(code_, For{first, begin, first < end, first + width_});
    write_versions(kernel_, work, first + width_ <= end, row_length(),
                   [&](bool full, bool aligned) { element_along(first, full ? Value{} : end, aligned); });
  }

  /// Teams that run at the same time take the same segment of each row. What the rows share is then still in a cache.
  void take_rows_first() {
    const Value tasks = size("tasks"), segments = size("segments"),
                rows = position(kernel_, "all_rows", tasks / segments);
    const Value turn = position(kernel_, "turn", task_ / rows);
    task_ = position(kernel_, "own_task", choose(task_ < tasks, (task_ - turn * rows) * segments + turn, task_));
  }

  /// A GPU's work item's place in its row.
  struct Share {
    Value chunk, first, end;
  };

  /// The vectors that hold a chunk's lanes. On a GPU, each belongs to one member of a team.
  std::size_t members() const { return kLanes / static_cast<std::size_t>(width_); }

  /// Sets the row, and gives the segment.
  Value split_task(const Value& task) {
    row_ = position(kernel_, "row", task / size("segments"));
    return position(kernel_, "segment", task - row_ * size("segments"));
  }

  Value end_of(const Value& chunk) { return position(kernel_, "end", minimum(size("length"), chunk + kChunk)); }

  Share share_of(const Value& task) {
    const Value segment = split_task(task);
    const Value chunk = position(kernel_, "chunk",
                                 choose(spread_ > 1, segment, (segment * size("team") + member_) / members()) * kChunk);
    const Value first = position(kernel_, "first", chunk + member_ % members() * width_);
    return {chunk, first, end_of(chunk)};
  }

  /// The size that must be a multiple of the width for vectors to be aligned, if any.
  Value row_length() { return several_blocks_ ? size("length") : Value{}; }

  /// On a CPU, the subtree over one chunk.
  State reduce_chunk(const Workload& work, const Value& chunk) {
    const std::size_t parts = members();
    const StateVariable lanes(code_, accumulators_.identity(), width_, "acc", parts);
    for (std::size_t part = 0; part < parts; ++part) lanes.set(accumulators_.identity(), part);
    const Value end = end_of(chunk);
    write_versions(kernel_, work, chunk + kChunk <= size("length"), row_length(), [&](bool full, bool aligned) {
      const auto accumulate = [&](const Value& part, const Value& first) {
        const State element = element_along(first, full ? Value{} : end, aligned);
        lanes.set(accumulators_.combine(lanes.get(part), element), part);
      };
      const Value step = code_.counter("step", Type::I32);
      if (full) {
        const Scope steps(code_, For{step, 0, step < kSteps, step + 1, kNeverUnroll});
        const Value part = code_.counter("part", Type::I32);
        const Scope vectors(code_, For{part, 0, part < parts, part + 1, kUnrollFully});
        accumulate(part, chunk + step * kLanes + part * width_);
      } else {
        const Value count = code_.let(cast(end - chunk + (width_ - 1), Type::I32) / width_);
        const Scope steps(code_, For{step, 0, step < count, step + 1});
        accumulate(step % parts, chunk + step * width_);
      }
    });
    const auto half = [&](int left) {
      const State first = lanes.get(left);
      return accumulators_.join_neighbours(first, lanes.get(left + 1));
    };
    const State low = half(0);
    return accumulators_.fold(accumulators_.join_neighbours(low, half(2)));
  }

  /// Each work item of a GPU leaves when its own elements end.
  void run_apart(const Workload& work, const StateVariable& lanes) {
    const Scope guard(code_, If{task_ < size("tasks")});
    const Share share = share_of(task_);
    const auto run_whole_vectors = [&](const Value& count, Unroll unroll, bool aligned) {
      const Value step = code_.counter("step", Type::I32);
      const Scope steps(code_, For{step, 0, step < count, step + 1, unroll});
      const State element = element_along(share.first + step * kLanes, {}, aligned);
      lanes.set(accumulators_.combine(lanes.get(), element));
    };
    const Value whole = spread_ == 1 && share.chunk + kChunk <= size("length");
    write_versions(kernel_, work, whole, row_length(), [&](bool full, bool aligned) {
      if (full) return run_whole_vectors(kSteps, unroll_by(8), aligned);
      // Rows that are shorter than a chunk never take the version above. One loop for both would slow the long ones.
      std::optional<Scope> otherwise;
      if (several_blocks_ && has_fast_version(code_.target(), work)) {
        {
          const Scope short_row(code_, If{spread_ == 1 && size("length") % width_ == 0});
          code_.keep_within();
          const Value count = code_.let(cast(share.end - share.first + (kLanes - 1), Type::I32) / kLanes);
          run_whole_vectors(count, unroll_by(4), true);
        }
        otherwise.emplace(code_, Else{});
      }
      run_any_vectors(work, lanes, share);
    });
  }

  void run_any_vectors(const Workload& work, const StateVariable& lanes, const Share& share) {
    const Value step = code_.counter("step", Type::I32), at = share.first + step * kLanes;
    const Scope steps(code_, For{step, first_step_, at < share.end, step + spread_});
    const State element = element_along(at, share.end, false);
    if (work.can_spread) {
      const Scope alone(code_, If{spread_ > 1});
      lanes.set(element);
      code_.add(statement::Break{});
    }
    lanes.set(accumulators_.combine(lanes.get(), element));
  }

  /// Work items that run in step leave together, and an idle one computes its row's first elements for nothing. The
  /// compiler can then give what they have in common, such as a loop's counter, to the GPU's scalar unit.
  void run_in_step(const StateVariable& lanes) {
    const Value tasks = size("tasks");
    const Share share = share_of(position(kernel_, "some_task", minimum(task_, tasks - 1)));
    const Value step = code_.counter("step", Type::I32), at = share.first + step * kLanes;
    const Scope steps(code_, For{step, first_step_, {}, step + spread_});
    const Value busy = position(kernel_, "busy", task_ < tasks && at < share.end);
    code_.break_if(!call_helper("any_in_step", {Type::I32}, {Type::I32}, {busy}));
    const State element = element_along(choose(busy, at, 0), share.end, false);
    {
      const Scope alone(code_, If{busy && spread_ > 1});
      lanes.set(element);
    }
    const Scope in_series(code_, If{busy && spread_ == 1});
    lanes.set(accumulators_.combine(lanes.get(), element));
  }

  /// With a spread, the members of the first step combine each lane's elements in series.
  void join_steps(const StateVariable& lanes) {
    const StateVariable steps(code_, accumulators_.identity(), width_, "steps", kLargestGroup, Space::Local);
    const Scope spread(code_, If{spread_ > 1});
    steps.set(lanes.get(), local_id());
    code_.add(statement::Barrier{.local = true});
    lanes.set(accumulators_.identity());
    const Value step = code_.counter("step", Type::I32);
    const Scope loop(code_, For{step, 0, step < spread_ && first_step_ == 0, step + 1});
    const State so_far = lanes.get();
    lanes.set(accumulators_.combine(so_far, steps.get(local_id() + step * members())));
  }

  /// Lanes from `end` on get the identity. It is empty if the vector is whole.
  State element_along(const Value& first, const Value& end, bool aligned) {
    const Index i = ramp(kernel_, first);
    const Lanes lanes = end.empty() ? Lanes{width_} : lanes_before(kernel_, i, end);
    Lowering body(kernel_, lanes, {kernel_.program, stage_.domain, {{axes_, i}, {axes_above(axes_), {row_}}}}, aligned);
    State element = elements(body, accumulators_.needs_positions() ? body.locator().indexer().values(i) : Value{});
    if (!lanes.full()) {
      const Value live = code_.read(to_mask(lane_numbers(Type::I32, width_) < lanes.live));
      for (std::size_t k = 0; k < element.size(); ++k)
        element[k] = code_.apply(fn::cond, {live, element[k], accumulators_.identity()[k]});
    }
    return element;
  }

  /// Stores this task's segment, and gives the test of whether all others are complete. It must be evaluated once.
  Value arrive(const State& segment) {
    const Value segments = size("segments");
    {
      const Scope split(code_, If{segments > 1});
      store_segment({}, segment, {position(kernel_, "own_slot", task_)});
    }
    return call_helper("arrives_last", {Type::U32}, {Type::I32}, {kernel_.signature.arrivals(), segments});
  }

  State join_own_segments() {
    return join_segments([](const Value& segment) { return segment; });
  }

  State join_in_last_task(const State& segment) {
    const StateVariable total(code_, segment, 1, "total");
    total.set(segment);
    {
      const Scope split(code_, If{size("segments") > 1});
      code_.continue_if(!arrive(segment));
      total.set(join_own_segments());
    }
    return total.get();
  }

  /// With several segments, each team is a whole work-group. No barrier stands in a branch, which PoCL miscompiles.
  void finish_in_last_group(const Workload& work, const StateVariable& shared, const State& segment) {
    const Value segments = size("segments");
    const StateVariable own(code_, segment, 1, "own");
    own.set(segment);
    const Value is_last = code_.variable("is_last", {Type::I32}, {}, Space::Local);
    {
      const Scope leader(code_, If{local_id() == 0});
      code_.assign(is_last, segments == 1 || arrive(segment));
    }
    code_.add(statement::Barrier{.local = true, .global = true});
    {
      const Scope last(code_, If{is_last && segments > 1});
      own.set(join_own_segments());
    }
    const State joined = join_team(shared, own.get(), choose(is_last, minimum(size("team"), segments), 1));
    {
      const Scope leader(code_, If{local_id() == 0 && is_last});
      write_epilogue({}, joined, {});
    }
    if (work.has_tail) write_tail(kernel_, is_last);
  }

  Value row_;
  Value spread_, first_step_;  // only on a GPU
};

}  // namespace

void write_rows(KernelWriter& kernel, const Workload& work, Id stages) {
  Code& code = kernel.code;
  const Id first = kernel.stage_number;
  const auto runs = [&](Id part) { return kernel.signature.size("parts") >> part & 1; };
  if (!code.target().gpu) {
    const Value task = open_tasks(kernel);
    for (Id part = 0; part < stages; ++part) {
      kernel.stage_number = first + part;
      const Scope own(code, If{runs(part)});
      code.keep_within();
      Along(kernel, work.axes).run_task_on_cpu(work, task);
    }
    return code.close();
  }
  const Value team = kernel.signature.size("team");
  const Value member = position(kernel, "member", local_id() & (team - 1));
  const Value task = position(kernel, "task", kernel.signature.work_item() >> count_bits(team - 1));
  for (Id part = 0; part < stages; ++part) {
    kernel.stage_number = first + part;
    if (part > 0) code.add(statement::Barrier{.global = true});
    Along(kernel, work.axes).run_part_on_gpu(work, task, member, runs(part));
  }
}

void write_along(KernelWriter& kernel, const Workload& work) {
  Along frame(kernel);
  if (kernel.code.target().gpu) {
    frame.on_gpu(work);
  } else {
    frame.on_cpu(work);
  }
}

}  // namespace steep::detail::jit
