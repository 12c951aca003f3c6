// Writes several stages, or all passes of a loop, as one kernel. Each stage keeps its own frame. The work-groups take
// that frame's groups in turn, and meet wherever a stage needs memory that another may still be working on:
//
//     for each pass
//       for each of this group's turns: stage 0
//       meet
//       for each of this group's turns: stage 1 ...
//       give each carry the memory of its next value

#include "core/ir/loops.hpp"
#include "jit/emit/frame.hpp"
#include "jit/emit/launch_layout.hpp"
#include "jit/emit/scatter_sum.hpp"
#include "jit/emit/team.hpp"
#include "jit/emit/workload.hpp"

namespace steep::detail::jit {
namespace {

Wish write_frame(KernelWriter& kernel, Workload& work) {
  kernel.is_stencil = false;
  if (work.form == Form::Stencil) write_stencil(kernel, work);
  if (work.form == Form::Scan) write_scan(kernel, work, false);
  if (work.form == Form::Along) write_along(kernel, work);
  if (work.form == Form::Short) write_short_reduction(kernel, work);
  if (work.form == Form::Across) write_across(kernel, work);
  return work.form == Form::Map ? write_map(kernel, work) : Wish::None;
}

Workload settled_workload(const Nest& nest, Id number, const Target& target) {
  Workload work = workload_of(nest, number, target);
  if (target.gpu && !nest.fusion.stages[number].reductions.empty()) work.form = Form::Short;
  if (work.form != Form::Map) return work;
  // A short stage waits for its slowest work item, and so each takes as little as it can.
  work.single = target.gpu && !nest.draws(number);
  for (;;) {
    KernelWriter trial(nest, number, target);
    if (!grant(write_frame(trial, work), nest.program.axes(trial.stage().domain), work)) return work;
  }
}

class OneLaunch {
 public:
  OneLaunch(KernelWriter& outer, const Nest& whole, std::shared_ptr<const Nest> body, const Merge& merge)
      : signature_(outer.signature),
        code_(outer.code),
        whole_(whole),
        target_(target_of_phases(code_.target(), merge.has_several_groups)),
        merged_{.merge = merge, .nest = body ? std::move(body) : std::make_shared<Nest>(whole)},
        nest_(*merged_.nest),
        layout_(whole, nest_, merge),
        kernel_(nest_, outer),
        team_(code_, signature_, merge.has_several_groups) {}

  Merged write() && {
    name_slots();
    if (target_.gpu) code_.reuse_local_memory();
    if (merged_.merge.loop == kNone) {
      write_stages();
    } else {
      write_loop();
    }
    team_.part();

    merged_.slots = layout_.slots;
    merged_.rotation = layout_.rotation;
    for (Id slot = 0; slot < memory_.size(); ++slot) {
      if (layout_.in_group[slot]) merged_.rotation[slot] = slot;
    }
    return std::move(merged_);
  }

 private:
  Value buffer(Id slot) { return signature_.slot(slot, layout_.slots[slot].type, Parameter::Use::Shared); }
  bool rotates(Id slot) const { return layout_.rotation[slot] != slot; }

  void name_slots() {
    for (Id slot = 0; slot < layout_.slots.size(); ++slot) {
      kernel_.signature.aliased.insert(layout_.slots[slot].spare);
      const Space space = target_.gpu ? Space::Local : Space::Private;
      const Value own = layout_.in_group[slot]
                            ? code_.array(code_.new_name("number"), {layout_.slots[slot].type}, 1, space)
                            : buffer(slot);
      memory_.push_back(rotates(slot) ? code_.variable(code_.new_name("memory"), own.full_type(), own) : own);
    }
    for (const auto& [id, slot] : layout_.slot_of) kernel_.signature.arrays[id] = memory_[slot];
    {
      const Scope leader(code_, If{team_.leads_group()});
      for (Id slot = 0; slot < memory_.size(); ++slot) {
        if (layout_.in_group[slot] && layout_.slots[slot].from != kNone)
          code_.store(memory_[slot], 0, load(buffer(slot), 0));
      }
    }
    team_.barrier();
  }

  void give_number(Id slot) {
    if (!layout_.in_group[slot] || !layout_.slots[slot].has_buffer) return;
    const Scope leader(code_, If{team_.leads_all()});
    code_.store(buffer(slot), 0, load(memory_[slot], 0));
  }

  /// Opens the loop over a work-group's turns, in which the frame sees the work items that it expects.
  void open_phase(const Phase& phase, bool is_shared_out) {
    merged_.phases.push_back(phase);
    kernel_.signature.phase = static_cast<Id>(merged_.phases.size());
    const Value group = target_.gpu ? cast(group_size(), code_.index_type()) : Value(1);
    const Value first = is_shared_out ? code_.read(team_.rank() * group) : Value(0);
    const Value step = code_.read(is_shared_out ? team_.members() * group : group);
    const Value end = code_.read(choose(team_.members() > 0, kernel_.signature.size("items"), 0));
    const Value turn = code_.counter("turn", code_.index_type());
    code_.open(For{turn, first, turn < end, turn + step, kNeverUnroll});
    code_.keep_within();
    kernel_.signature.item = target_.gpu ? code_.read(turn + cast(local_id(), code_.index_type())) : turn;
    if (target_.gpu) code_.reuse_local_memory();
  }

  void write_numbers() {
    team_.barrier();
    {
      const Scope leader(code_, If{team_.leads_group() && team_.members() > 0});
      code_.keep_within();
      kernel_.is_stencil = false;
      Lowering(kernel_, {}, {nest_.program, kernel_.stage().domain, {}}, false).write(kernel_.stage().stores);
    }
    team_.barrier();
  }

  void write_sum_steps(const Phase& phase) {
    // The phase that is about to open gives the steps.
    kernel_.signature.phase = static_cast<Id>(merged_.phases.size() + 1);
    const Value step = kernel_.sum_step = open_sum_steps(kernel_);
    open_phase(phase, true);
    write_frame(kernel_, merged_.phases.back().work);
    code_.close();
    team_.meet(step < int{kFinish} && (step != int{kSettle} || kernel_.signature.size("guesses") != 0));
    code_.close();
  }

  void write_stage(Id number) {
    kernel_.stage_number = number;
    const bool reduces = !kernel_.stage().reductions.empty(), for_each_group = layout_.is_for_each_group(number);
    if (for_each_group && !reduces) return write_numbers();

    const Workload work = settled_workload(nest_, number, target_);
    kernel_.always_splits = for_each_group && !team_.is_single();
    if (work.sums_in_steps) return write_sum_steps({number, work});
    Phase phase{number, work, reduces ? segment_bytes(kernel_) : 0, false, kernel_.always_splits};
    // Others of the group may still read a number that it is about to replace.
    if (for_each_group) team_.barrier();
    open_phase(phase, true);
    write_frame(kernel_, merged_.phases.back().work);
    if (reduces || work.has_bins) team_.barrier();
    code_.close();
    // A single work item takes each row whole.
    if (!reduces || (work.form == Form::Along && team_.is_single())) return;

    team_.meet(for_each_group ? Value(1) : kernel_.signature.size("segments") > 1);
    phase.is_finish = true;
    open_phase(phase, !for_each_group);
    write_finish(kernel_, work.form);
    team_.barrier();
    code_.close();
  }

  void write_stages() {
    for (const Id number : layout_.stages) {
      if (layout_.meetings.contains(number)) team_.meet();
      if (nest_.fusion.stages[number].whole == kNone) write_stage(number);
      // The host may be waiting for one.
      for (const auto& [id, slot] : layout_.slot_of) {
        if (merged_.merge.loop == kNone && nest_.fusion.stage_of[id] == number) give_number(slot);
      }
      if (number + 1 != nest_.stages_of_test()) continue;
      if (!layout_.is_for_each_group(number)) team_.meet();
      code_.break_if(team_.members() == 0 || load(kernel_.signature.array(nest_.test, false), 0) == 0);
    }
    if (layout_.meetings.contains(layout_.stages.back() + 1)) team_.meet();
  }

  void write_loop() {
    const LoopView loop(whole_.program, merged_.merge.loop);
    for (Id id = 0; id < loop.body.size(); ++id) {
      if (loop.body[id].op.is<prim::Parameter>() && !layout_.slot_of.contains(id))
        kernel_.signature.arrays[id] =
            signature_.array(loop.arrays[loop.body[id].op.as<prim::Parameter>().position], false);
    }
    const Value done = code_.variable("done", {code_.index_type()}, 0);
    {
      const Scope passes(code_, While{done < signature_.size("passes") && team_.members() > 0, kNeverUnroll});
      kernel_.pass = code_.read(signature_.first_pass() + done);
      write_stages();
      rotate();
      code_.assign(done, done + 1);
    }
    for (Id slot = 0; slot < loop.firsts.size(); ++slot) give_number(slot);
    if (loop.test == kNone) return;
    const Scope leader(code_, If{team_.leads_all()});
    code_.store(signature_.progress(), 0, cast(done, Type::I32));
  }

  void rotate() {
    std::vector<Value> before(memory_.size());
    for (Id slot = 0; slot < memory_.size(); ++slot) {
      if (rotates(slot)) before[slot] = code_.read(memory_[slot]);
    }
    for (Id slot = 0; slot < memory_.size(); ++slot) {
      if (rotates(slot)) code_.assign(memory_[slot], before[layout_.rotation[slot]]);
    }
  }

  Signature& signature_;
  Code& code_;
  const Nest& whole_;
  Target target_;
  Merged merged_;
  const Nest& nest_;
  LaunchLayout layout_;
  KernelWriter kernel_;
  Team team_;
  std::vector<Value> memory_;  // of each slot
};

}  // namespace

Target target_of_phases(Target target, bool has_several_groups) {
  // Several groups have a compute unit each, and there is room for one more.
  constexpr std::size_t kGroupsForEachUnit = 2;
  target.fills_groups = true;
  if (target.gpu) target.tuning.items_per_unit = kGroupsForEachUnit * kLargestGroup;
  if (!has_several_groups) target.compute_units = 1;
  if (!has_several_groups && !target.gpu) target.tuning.items_per_unit = 1;
  return target;
}

Merged write_one_launch(KernelWriter& kernel, const Nest& whole, std::shared_ptr<const Nest> body, const Merge& merge) {
  return OneLaunch(kernel, whole, std::move(body), merge).write();
}

}  // namespace steep::detail::jit
