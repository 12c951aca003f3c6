// The frame of a reduction among the stages of one launch on a GPU. Such a stage is as slow as its slowest work item,
// so each takes one lane of one result, or with a spread just one element.
//
// In a work-group, `vectors` neighbouring columns vary fastest, then a task's lanes, and then their steps.
#include "jit/emit/frame.hpp"
#include "jit/emit/reduction_frame.hpp"

namespace steep::detail::jit {
namespace {

class ShortReduction : ReductionFrame {
 public:
  explicit ShortReduction(KernelWriter& kernel)
      : ReductionFrame(kernel),
        has_columns_((kernel.program.axes(stage_.domain) & axes_below(axes_)) != 0),
        columns_(has_columns_ ? size("vectors") : Value(1)),
        lanes_(size("leaves")),
        spread_(size("spread")),
        shared_(code_, accumulators_.identity(), 1, "shared", kLargestGroup, Space::Local) {}

  void write(const Workload& work) {
    find_place();
    const StateVariable own = variable("own", 1);
    {
      const Scope busy(code_, If{is_busy_});
      code_.keep_within();
      reduce_steps(work, own);
    }
    shared_.set(own.get(), local_id());
    code_.add(statement::Barrier{.local = true});
    join_steps(own);
    const State total = join_holders(shared_, lanes_, columns_);
    const Scope leader(code_, If{is_busy_ && member_ == 0});
    code_.keep_within();
    const Value result = position(kernel_, "result", has_columns_ ? block_ * size("inner") + column_ : block_);
    deliver({}, total, {result}, position(kernel_, "slot", result * size("segments") + segment_));
  }

 private:
  static Value over(const Value& number, const Value& power_of_two) { return number >> count_bits(power_of_two - 1); }

  void find_place() {
    const Value item = kernel_.signature.work_item(), team = size("team"), segments = size("segments");
    const Value line = has_columns_ ? position(kernel_, "line", over(item, columns_)) : item;
    member_ = position(kernel_, "member", line & (team - 1));
    task_ = position(kernel_, "task", over(line, team));
    block_ = has_columns_ || several_blocks_ ? position(kernel_, "results", task_ / segments) : Value(0);
    segment_ = position(kernel_, "segment", task_ - block_ * segments);
    is_busy_ = task_ < size("tasks");
    if (!has_columns_) return;
    const Value across = size("tiles_across"), tile = block_;
    block_ = several_blocks_ ? position(kernel_, "block", tile / across) : Value(0);
    column_ = position(kernel_, "column", (tile - block_ * across) * columns_ + (item & (columns_ - 1)));
    is_busy_ = is_busy_ && column_ < size("inner");
  }

  void reduce_steps(const Workload& work, const StateVariable& own) {
    const Value leaf = position(kernel_, "leaf", segment_ * lanes_ + (member_ & (lanes_ - 1)));
    const Value top = position(kernel_, "top", leaf / kLanes * kChunk + leaf % kLanes + over(member_, lanes_) * kLanes);
    const Value left = (size("length") - top + (kLanes - 1)) / kLanes;
    const Value steps = position(kernel_, "steps", minimum(left, choose(spread_ > 1, 1, kSteps)));
    const Value step = code_.counter("step", Type::I32);
    const Unroll unroll = work.cost <= kLightOnCpu && stage_.stores.empty() ? unroll_by(8) : kNeverUnroll;
    const Scope loop(code_, For{step, 0, step < steps, step + 1, unroll});
    const Value k = position(kernel_, "k", top + step * kLanes);
    Lowering body(
        kernel_, {},
        {kernel_.program, stage_.domain, {{axes_below(axes_), {column_}}, {axes_, {k}}, {axes_above(axes_), {block_}}}},
        false);
    const State element = elements(body, k);
    State next = accumulators_.combine(own.get(), element);
    for (std::size_t field = 0; field < next.size(); ++field)
      next[field] = choose(spread_ > 1, element[field], next[field]);
    own.set(next);
  }

  /// With a spread, the members of the first step combine each lane's elements in series.
  void join_steps(const StateVariable& own) {
    const Scope first(code_, If{spread_ > 1 && member_ < lanes_});
    own.set(accumulators_.identity());
    {
      const Value step = code_.counter("step", Type::I32);
      const Scope loop(code_, For{step, 0, step < spread_, step + 1, unroll_by(8)});
      const State so_far = own.get();
      own.set(accumulators_.combine(so_far, shared_.get(cast(local_id(), Type::I32) + step * lanes_ * columns_)));
    }
    shared_.set(own.get(), local_id());
  }

  bool has_columns_;
  Value columns_, lanes_, spread_;
  StateVariable shared_;
  Value block_, segment_, column_, is_busy_;
};

}  // namespace

void write_short_reduction(KernelWriter& kernel, const Workload& work) { ShortReduction(kernel).write(work); }

}  // namespace steep::detail::jit
