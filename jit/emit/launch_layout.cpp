// Each result takes a slot that is free, or a new one. A stage has to wait if it reads a slot that has been
// written since the last meeting, or writes one that has been used:
//
//     stage 0   reads u and v, writes w
//     stage 1   reads w, writes to a row of r         waits, for w
//     u = w, v = u, and w gets the memory of v        the next stage 0 need not wait, as stage 1 has no use for that
#include "jit/emit/launch_layout.hpp"

#include <algorithm>
#include <numeric>

#include "core/ir/loops.hpp"
#include "jit/emit/outline.hpp"

namespace steep::detail::jit {
namespace {

/// The slots that have been used since the last meeting. Each stage's partials count as one more.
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

  void rotate(std::span<const Id> rotation) {
    for (std::set<Id>* slots : {&read, &written}) {
      for (const Id slot : std::exchange(*slots, {})) {
        const auto taker = std::ranges::find(rotation, slot);
        slots->insert(taker == rotation.end() ? slot : static_cast<Id>(taker - rotation.begin()));
      }
    }
  }
};

Id partials_of(const LaunchLayout& layout, Id stage) { return static_cast<Id>(layout.slots.size()) + stage; }

InUse uses_of(const LaunchLayout& layout, Id number) {
  const Fusion& fusion = layout.nest.fusion;
  InUse uses;
  for (const Id id : fusion.stages[number].arrays) {
    const auto slot = layout.slot_of.find(id);
    if (slot == layout.slot_of.end() || layout.in_group[slot->second]) continue;
    if (fusion.stage_of[id] == number) {
      uses.written.insert(slot->second);
    } else {
      uses.read.insert(slot->second);
    }
  }
  // A scatter's partials are its table of sums.
  const Stage& stage = fusion.stages[number];
  const bool scatters = stage.writer != kNone && layout.nest.program[stage.writer].op.is<prim::Scatter>();
  if (!stage.reductions.empty() || scatters) uses.written.insert(partials_of(layout, number));
  return uses;
}

}  // namespace

LaunchLayout::LaunchLayout(const Nest& whole, const Nest& own, const Merge& merge) : nest(own), stages(merge.stages) {
  const bool is_loop = merge.loop != kNone;
  if (is_loop) {
    stages.resize(nest.fusion.stages.size());
    std::iota(stages.begin(), stages.end(), Id{0});
    assign_carries(whole, merge);
  }
  for (const Id stage : stages) assign_results(stage, !is_loop);
  find_rotation(is_loop ? LoopView(whole.program, merge.loop).firsts.size() : 0);
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    in_group[slot] = in_group[slot] && has_numbers_in_groups_;
    slots[slot].has_buffer = !in_group[slot] || slots[slot].from != kNone || !slots[slot].gives.empty();
  }
  find_meetings(is_loop);
}

bool LaunchLayout::is_for_each_group(Id number) const {
  const Stage& stage = nest.fusion.stages[number];
  return has_numbers_in_groups_ && stage.whole == kNone && stage.writer == kNone &&
         nest.program.axes(stage.reductions.empty() ? stage.domain : stage.reductions[0]) == 0;
}

Id LaunchLayout::add_slot(const Inlined& program, Id like) {
  slots.push_back({program[like].op.type, program.shape_binding(like)});
  in_group.push_back(program.axes(like) == 0);
  return static_cast<Id>(slots.size() - 1);
}

Id LaunchLayout::add_slot_from(const Nest& whole, Id array, Id stage) {
  const Id slot = add_slot(whole.program, array);
  slots[slot].from = array;
  slots[slot].may_claim = whole.consumes(stage, array);
  return slot;
}

void LaunchLayout::assign_carries(const Nest& whole, const Merge& merge) {
  const Program& program = whole.program;
  const LoopView loop(program, merge.loop);
  for (const Id first : loop.firsts) add_slot_from(whole, first, merge.stages[0]);
  for (Id result = merge.loop + 1; result < end_of_results(program, merge.loop); ++result)
    slots[program[result].op.as<prim::Result>().index].gives.push_back(result);
  for (Id id = 0; id < loop.body.size(); ++id) {
    const Operation& op = loop.body[id].op;
    if (op.is<prim::Parameter>() && op.as<prim::Parameter>().position < loop.firsts.size())
      slot_of[id] = op.as<prim::Parameter>().position;
  }
}

void LaunchLayout::assign_results(Id number, bool gives) {
  const Stage& stage = nest.fusion.stages[number];
  for (const Id id : stage.arrays) {
    if (nest.fusion.stage_of[id] != number) continue;
    const Id base = id == stage.writer && stage.changes_base(nest.program) ? nest.program.operand(id, 0) : kNone;
    if (const Id free = base == kNone ? find_free_slot(number, id) : kNone; free != kNone) {
      slot_of[id] = free;
    } else if (base == kNone) {
      const Id spare = gives ? find_spare(number, id) : kNone;
      slot_of[id] = add_slot(nest.program, id);
      slots.back().spare = spare;
    } else if (slot_of.contains(base) && nest.consumes(number, base)) {
      slot_of[id] = slot_of[base];
    } else {
      slot_of[id] = add_slot_from(nest, base, number);
      if (nest.consumes(number, base)) slot_of[base] = slot_of[id];
    }
    // All groups share a scatter out.
    if (base != kNone && nest.program.axes(id) == 0) has_numbers_in_groups_ = false;
    if (gives && nest.last_stage_of(id) > stages.back()) slots[slot_of[id]].gives.push_back(id);
  }
}

/// One that the stage reads only where it writes, or that was last needed before a meeting which it waits for anyway.
Id LaunchLayout::find_free_slot(Id number, Id result) const {
  const Program& program = nest.program;
  const Stage& stage = nest.fusion.stages[number];
  if (program.axes(result) == 0 || std::ranges::count(stage.stores, result) == 0) return kNone;
  const std::vector<Id> spare = spare_operands(program, stage);
  Id waits_for = 0;
  for (const Id id : stage.arrays) {
    const Id from = nest.fusion.stage_of[id];
    if (from < number && (program.axes(id) != 0 || !nest.fusion.stages[from].reductions.empty()))
      waits_for = std::max(waits_for, from + 1);
  }
  const auto is_free = [&](Id slot) {
    return std::ranges::all_of(slot_of, [&](const auto& entry) {
      const Id last = nest.last_stage_of(entry.first);
      return entry.second != slot || last < waits_for ||
             (last == number && std::ranges::count(spare, entry.first) != 0);
    });
  };
  for (const auto& [id, slot] : slot_of) {
    if (program[id].shape == program[result].shape && program[id].op.type == program[result].op.type && is_free(slot))
      return slot;
  }
  return kNone;
}

Id LaunchLayout::find_spare(Id number, Id result) const {
  const Stage& stage = nest.fusion.stages[number];
  if (nest.program.axes(result) == 0) return kNone;
  for (const Id id : spare_operands(nest.program, stage)) {
    const auto reads = [&](Id other) { return other != number && nest.fusion.stages[other].arrays.contains(id); };
    if (nest.last_stage_of(id) == number && nest.program[id].op.type == nest.program[result].op.type &&
        std::ranges::none_of(stages, reads) && std::ranges::count(slots, id, &Slot::spare) == 0)
      return id;
  }
  return kNone;
}

/// A temporary that becomes a carry gets the memory that its chain of carries no longer needs.
void LaunchLayout::find_rotation(std::size_t carries) {
  rotation.resize(slots.size());
  std::iota(rotation.begin(), rotation.end(), Id{0});
  for (Id k = 0; k < carries; ++k) rotation[k] = slot_of.at(nest.program.outputs[k]);
  const std::span nexts = std::span(rotation).first(carries);
  for (Id k = 0; k < carries; ++k) {
    if (std::ranges::count(nexts, k) != 0) continue;
    Id temporary = k;
    while (temporary < carries) temporary = nexts[temporary];
    rotation[temporary] = k;
  }
}

void LaunchLayout::find_meetings(bool is_loop) {
  const Id end = stages.back() + 1;
  InUse in_use;
  // The second time through a loop's stages sees what the pass before has left in use.
  for (int pass = 0; pass < (is_loop ? 2 : 1); ++pass) {
    bool has_met = false;
    const auto meet_before = [&](Id number) {
      if (number != kNone) meetings.insert(number);
      in_use = {};
      has_met = true;
    };
    for (const Id number : stages) {
      const InUse uses = uses_of(*this, number);
      if (meetings.contains(number) || in_use.conflicts_with(uses)) meet_before(number);
      in_use.add(uses);
      const Stage& stage = nest.fusion.stages[number];
      if (is_for_each_group(number) && !stage.reductions.empty()) {
        // They meet within the stage, and then all read its partials.
        meet_before(kNone);
        in_use.read = {partials_of(*this, number)};
        for (const Id id : stage.for_epilogue) {
          if (slot_of.contains(id)) in_use.read.insert(slot_of.at(id));
        }
      } else if (number + 1 == nest.stages_of_test() && !is_for_each_group(number)) {
        meet_before(kNone);
        in_use.read = {slot_of.at(nest.test)};
      }
    }
    if (is_loop && !has_met) meet_before(end);
    in_use.rotate(rotation);
    if (meetings.contains(end)) in_use = {};
  }
}

}  // namespace steep::detail::jit
