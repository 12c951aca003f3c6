// Writes several stages, or all passes of a loop, as one kernel. Each stage keeps its own frame. The work-groups take
// that frame's groups in turn, and meet wherever a stage needs memory that another may still be working on:
//
//     for each pass
//       for each of this group's turns: stage 0
//       meet, and leave the loop if its test has failed
//       for each of this group's turns: stage 1 ...
//       give each carry the buffer of its next value
//
// jit/source/cl/meet.cl has the meetings of several groups.
#include <algorithm>
#include <numeric>
#include <set>

#include "core/ir/loops.hpp"
#include "jit/emit/frame.hpp"
#include "jit/emit/merged.hpp"
#include "jit/emit/workload.hpp"

namespace steep::detail::jit {
namespace {

using statement::Barrier;

/// The slots that have been used since the last meeting. Those of the partials come after the real ones.
struct InUse {
  std::set<Id> read, written;

  bool conflicts_with(const InUse& next) const {
    return std::ranges::any_of(next.read, [&](Id slot) { return written.contains(slot); }) ||
           std::ranges::any_of(next.written, [&](Id slot) { return written.contains(slot) || read.contains(slot); });
  }
  void add(const InUse& next) {
    read.insert(next.read.begin(), next.read.end());
    written.insert(next.written.begin(), next.written.end());
  }
};

class OneLaunch {
 public:
  OneLaunch(KernelWriter& outer, const Nest& whole, std::shared_ptr<const Nest> body, const Merge& merge)
      : outer_(outer),
        whole_(whole),
        code_(outer.code),
        target_(target_of_phases(code_.target(), merge.has_several_groups)),
        merged_{.merge = merge, .nest = body ? std::move(body) : std::make_shared<Nest>(whole)},
        nest_(*merged_.nest),
        kernel_(nest_, outer),
        stages_(merge.stages) {
    if (!is_loop()) return;
    stages_.resize(nest_.fusion.stages.size());
    std::iota(stages_.begin(), stages_.end(), Id{0});
  }

  Merged write() && {
    if (is_loop()) assign_carries();
    for (const Id stage : stages_) assign_results(stage);
    if (is_loop()) find_rotation();
    name_slots();
    if (target_.gpu) code_.reuse_local_memory();
    join();
    if (is_loop()) {
      write_loop();
    } else {
      write_stages(find_meetings());
    }
    if (merged_.merge.has_several_groups) {
      const Scope leader(code_, If{is_leader()});
      call("meet_no_more", {outer_.signature.meetings(), outer_.signature.size("groups")});
    }
    return std::move(merged_);
  }

 private:
  bool is_loop() const { return merged_.merge.loop != kNone; }
  LoopView loop() const { return {whole_.program, merged_.merge.loop}; }
  bool has_test() const { return is_loop() && loop().attributes.has_test(); }

  // Memory.

  Id add_slot(const Inlined& program, Id like) {
    merged_.slots.push_back({program[like].op.type, program.shape_binding(like)});
    return static_cast<Id>(merged_.slots.size() - 1);
  }

  Id add_slot_from(Id array, Id stage) {
    const Id slot = add_slot(whole_.program, array);
    merged_.slots[slot].from = array;
    merged_.slots[slot].may_claim = whole_.consumes(stage, array);
    return slot;
  }

  /// Carry k has slot k.
  void assign_carries() {
    const Program& program = whole_.program;
    const LoopView parts = loop();
    for (const Id first : parts.firsts) add_slot_from(first, merged_.merge.stages[0]);
    for (Id result = merged_.merge.loop + 1; result < end_of_results(program, merged_.merge.loop); ++result)
      merged_.slots[program[result].op.as<prim::Result>().index].gives.push_back(result);
    for (Id id = 0; id < parts.body.size(); ++id) {
      if (!parts.body[id].op.is<prim::Parameter>()) continue;
      const Id position = parts.body[id].op.as<prim::Parameter>().position;
      if (position < parts.firsts.size()) {
        slot_of_[id] = position;
      } else {
        kernel_.signature.arrays[id] = outer_.signature.array(parts.arrays[position], false);
      }
    }
  }

  std::vector<Id> results_of(Id number) const {
    const auto& arrays = nest_.fusion.stages[number].arrays;
    std::vector<Id> results(arrays.begin(), arrays.end());
    std::erase_if(results, [&](Id id) { return nest_.fusion.stage_of[id] != number; });
    return results;
  }

  void assign_results(Id number) {
    for (const Id id : results_of(number)) {
      const bool writes_in_place = id == nest_.fusion.stages[number].writer && !nest_.program[id].op.is<prim::Scan>();
      const Id base = writes_in_place ? nest_.program.operand(id, 0) : kNone;
      if (base == kNone) {
        slot_of_[id] = add_slot(nest_.program, id);
      } else if (slot_of_.contains(base)) {
        slot_of_[id] = slot_of_[base];
      } else {
        slot_of_[id] = add_slot_from(base, number);
        if (nest_.consumes(number, base)) slot_of_[base] = slot_of_[id];
      }
      if (!is_loop() && nest_.last_stage_of(id) > stages_.back()) merged_.slots[slot_of_[id]].gives.push_back(id);
    }
  }

  /// A temporary that becomes a carry gets the buffer that its chain of carries no longer needs.
  void find_rotation() {
    const auto carries = static_cast<Id>(loop().firsts.size());
    std::vector<Id>& rotation = merged_.rotation;
    rotation.resize(merged_.slots.size());
    std::iota(rotation.begin(), rotation.end(), Id{0});
    for (Id k = 0; k < carries; ++k) rotation[k] = slot_of_.at(nest_.program.outputs[k]);
    const std::span nexts = std::span(rotation).first(carries);
    for (Id k = 0; k < carries; ++k) {
      if (std::ranges::count(nexts, k) != 0) continue;
      Id temporary = k;
      while (temporary < carries) temporary = nexts[temporary];
      rotation[temporary] = k;
    }
  }

  bool rotates(Id slot) const { return is_loop() && merged_.rotation[slot] != slot; }

  void name_slots() {
    for (Id slot = 0; slot < merged_.slots.size(); ++slot) {
      const Value buffer = outer_.signature.slot(slot, merged_.slots[slot].type, Parameter::Use::Shared);
      buffers_.push_back(rotates(slot) ? code_.variable(code_.new_name("buffer"), buffer.full_type(), buffer) : buffer);
    }
    for (const auto& [id, slot] : slot_of_) kernel_.signature.arrays[id] = buffers_[slot];
  }

  // Meetings.

  /// In a loop, every group joins the segments of a single result for itself, which saves a meeting.
  bool is_joined_by_all(Id number) const {
    const Stage& stage = nest_.fusion.stages[number];
    return is_loop() && !stage.reductions.empty() && nest_.program.axes(stage.reductions[0]) == 0;
  }

  InUse uses_of(Id number) const {
    InUse uses;
    for (const Id id : nest_.fusion.stages[number].arrays) {
      if (slot_of_.contains(id)) (nest_.fusion.stage_of[id] == number ? uses.written : uses.read).insert(slot_of_.at(id));
    }
    if (!nest_.fusion.stages[number].reductions.empty())
      uses.written.insert(static_cast<Id>(merged_.slots.size()) + number);
    return uses;
  }

  /// What the groups still use while they all join a stage's segments. They write the same numbers.
  InUse uses_of_joining(Id number) const {
    const Stage& stage = nest_.fusion.stages[number];
    InUse uses{uses_of(number).written, {}};
    if (!stage.epilogue.empty()) uses.read.merge(uses_of(number).read);
    return uses;
  }

  /// The stages before which the groups meet. The number after the last stands for the end of a pass.
  using Meetings = std::set<Id>;

  /// The second time through a loop's stages sees what the pass before has left in use.
  Meetings find_meetings() const {
    Meetings meetings;
    const Id end = stages_.back() + 1, test = has_test() ? nest_.program.outputs.back() : kNone;
    InUse in_use;
    for (int pass = 0; pass < (is_loop() ? 3 : 1); ++pass) {
      bool has_met = false, waits_for_test = test != kNone && nest_.fusion.stage_of[test] == kNone;
      const auto meet = [&] {
        in_use = {};
        has_met = true;
        if (test != kNone && slot_of_.contains(test)) in_use.read.insert(slot_of_.at(test));
        waits_for_test = false;
      };
      for (const Id number : stages_) {
        if (meetings.contains(number) || in_use.conflicts_with(uses_of(number))) {
          meetings.insert(number);
          meet();
        }
        in_use.add(uses_of(number));
        if (is_joined_by_all(number)) meet();
        if (is_joined_by_all(number)) in_use.add(uses_of_joining(number));
        waits_for_test |= test != kNone && nest_.fusion.stage_of[test] == number;
      }
      if (is_loop() && (!has_met || waits_for_test)) {
        meetings.insert(end);
        meet();
      }
      if (is_loop()) in_use = rotated(in_use);
    }
    return meetings;
  }

  InUse rotated(const InUse& uses) const {
    const auto renamed = [&](const std::set<Id>& slots) {
      std::set<Id> names;
      for (const Id slot : slots) {
        const auto taker = std::ranges::find(merged_.rotation, slot);
        names.insert(taker == merged_.rotation.end() ? slot : static_cast<Id>(taker - merged_.rotation.begin()));
      }
      return names;
    };
    return {renamed(uses.read), renamed(uses.written)};
  }

  Value is_leader() const { return target_.gpu ? local_id() == 0 : Value(1); }
  Value rank() { return team_.empty() ? Value(0) : cast(load(team_, 0), code_.index_type()); }
  Value members() { return team_.empty() ? Value(1) : cast(load(team_, 1), code_.index_type()); }

  void call(std::string helper, std::vector<Value> arguments) {
    code_.add(statement::Call{call_helper(std::move(helper), {Type::U32}, {}, std::move(arguments))});
  }

  void barrier() {
    if (target_.gpu) code_.add(Barrier{.local = true, .global = true});
  }

  void join() {
    if (!merged_.merge.has_several_groups) return;
    team_ = named("team", {Type::U32, 1, target_.gpu ? Space::Local : Space::Private});
    code_.add(statement::Declare{.name = team_, .space = *team_.full_type().points_to, .count = 4});
    {
      Signature& signature = outer_.signature;
      const Scope leader(code_, If{is_leader()});
      call("meet_first", {signature.meetings(), team_, signature.size("groups"), signature.size("patience")});
    }
    barrier();
  }

  /// No barrier stands in a branch, which PoCL miscompiles.
  void meet(const Value& is_needed = 1) {
    barrier();
    if (team_.empty()) return;
    {
      const Scope leader(code_, If{is_leader() && is_needed});
      call("meet", {outer_.signature.meetings(), team_, outer_.signature.size("patience")});
    }
    barrier();
  }

  // Stages.

  /// Opens the loop over a work-group's turns, in which the frame sees the work items that it expects.
  void open_turns(const Value& first, const Value& step, const Value& end) {
    const Value group = target_.gpu ? cast(group_size(), code_.index_type()) : Value(1);
    const Value from = code_.read(first * group), by = code_.read(step * group), to = code_.read(choose(members() > 0, end, 0));
    const Value turn = code_.counter("turn", code_.index_type());
    code_.open(For{turn, from, turn < to, turn + by, kNeverUnroll});
    code_.keep_within();
    kernel_.signature.item = target_.gpu ? code_.read(turn + cast(local_id(), code_.index_type())) : turn;
    if (target_.gpu) code_.reuse_local_memory();
  }

  void add_phase(const Phase& phase) {
    merged_.phases.push_back(phase);
    kernel_.signature.phase = static_cast<Id>(merged_.phases.size());
  }

  Wish write_frame(KernelWriter& kernel, Workload& work) const {
    kernel.is_stencil = false;
    if (work.form == Form::Stencil) write_stencil(kernel, work);
    if (work.form == Form::Scan) write_scan(kernel, work, false);
    if (work.form == Form::Along) write_along(kernel, work);
    if (work.form == Form::Across) write_across(kernel, work);
    return work.form == Form::Map ? write_map(kernel, work) : Wish::None;
  }

  Workload settled_workload(Id number) const {
    Workload work = workload_of(nest_, number, target_);
    if (work.form != Form::Map) return work;
    // A short stage waits for its slowest work item, and so each takes as little as it can.
    work.single = target_.gpu && !nest_.draws(number);
    for (;;) {
      KernelWriter trial(nest_, number, target_);
      if (!grant(write_frame(trial, work), nest_.program.axes(trial.stage().domain), work)) return work;
    }
  }

  void write_stage(Id number) {
    kernel_.stage_number = number;
    const bool reduces = !kernel_.stage().reductions.empty();
    Workload work = settled_workload(number);
    add_phase({number, work, reduces ? segment_bytes(kernel_) : 0});
    open_turns(rank(), members(), kernel_.signature.size("global"));
    write_frame(kernel_, merged_.phases.back().work);
    if (work.form == Form::Along || work.has_bins) barrier();
    code_.close();
    // One work item takes a whole row.
    if (!reduces || (work.form == Form::Along && !target_.gpu && team_.empty())) return;

    const bool by_all = is_joined_by_all(number);
    meet(by_all ? Value(1) : kernel_.signature.size("segments") > 1);
    add_phase({.stage = number, .work = work, .is_finish = true});
    open_turns(by_all ? Value(0) : rank(), by_all ? Value(1) : members(), kernel_.signature.size("global"));
    write_finish(kernel_, work.form);
    barrier();
    code_.close();
  }

  void write_stages(const Meetings& meetings, const std::function<void()>& read_test = {}) {
    const Id test = has_test() ? nest_.fusion.stage_of[nest_.program.outputs.back()] : kNone;
    bool waits_for_test = has_test() && test == kNone;
    const auto after_meeting = [&] {
      if (std::exchange(waits_for_test, false)) read_test();
    };
    for (const Id number : stages_) {
      if (meetings.contains(number)) {
        meet();
        after_meeting();
      }
      if (nest_.fusion.stages[number].whole == kNone) write_stage(number);
      if (is_joined_by_all(number)) after_meeting();
      waits_for_test |= number == test;
    }
    if (!meetings.contains(stages_.back() + 1)) return;
    meet();
    after_meeting();
  }

  /// Where the test has failed, a pass changes nothing. So the loop may end anywhere in that pass.
  void write_loop() {
    Signature& signature = outer_.signature;
    const Value done = code_.variable("done", {code_.index_type()}, 0);
    {
      const Value pass = code_.counter("pass", code_.index_type());
      const Scope passes(code_, For{pass, 0, pass < signature.size("passes"), pass + 1, kNeverUnroll});
      kernel_.pass = code_.read(signature.first_pass() + pass);
      write_stages(find_meetings(), [&] {
        const Value holds = load(kernel_.signature.array(nest_.program.outputs.back(), false), 0);
        code_.break_if(members() == 0 || !holds);
      });
      if (!team_.empty()) code_.break_if(members() == 0);
      std::vector<Value> before;
      for (Id slot = 0; slot < buffers_.size(); ++slot) before.push_back(rotates(slot) ? code_.read(buffers_[slot]) : Value{});
      for (Id slot = 0; slot < buffers_.size(); ++slot) {
        if (rotates(slot)) code_.assign(buffers_[slot], before[merged_.rotation[slot]]);
      }
      if (has_test()) code_.assign(done, done + 1);
    }
    if (!has_test()) return;
    const Scope reporter(code_, If{is_leader() && rank() == 0 && members() > 0});
    code_.store(signature.progress(), 0, cast(done, Type::I32));
  }

  KernelWriter& outer_;
  const Nest& whole_;
  Code& code_;
  Target target_;
  Merged merged_;
  const Nest& nest_;
  KernelWriter kernel_;
  std::vector<Id> stages_;
  std::map<Id, Id> slot_of_;
  std::vector<Value> buffers_;
  Value team_;  // empty for a single work-group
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
