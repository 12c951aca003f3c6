// Writes some stages, and the loops among them, as a kernel in which each work item runs them all for its own position
// along the independent axes. What a stage would store gets a Home instead:
//
//     an array whose extents are known, or a single element       private memory, and so registers
//     an array from outside that is written pass by pass          the array itself
//     any other                                                   scratch memory, where neighbours' accesses join
//
// A value takes the home of the carry that it will become, if that is free by then. What later steps need is copied out
// at the end.
#include <algorithm>

#include "core/ir/loops.hpp"
#include "core/ir/patches.hpp"
#include "jit/emit/frame.hpp"
#include "jit/emit/merged.hpp"
#include "jit/emit/subtrees.hpp"
#include "jit/emit/sweep.hpp"

namespace steep::detail::jit {
namespace {

/// Whether a loop's body gets the next value of a carry by writing to parts of it.
bool is_patched(const Nest& body, Id carry) {
  const Program& program = body.program;
  Id id = program.outputs[carry];
  const Id next = id;
  for (;;) {
    if (program[id].op.is<prim::Result>() && is_materialised(program[id].op)) {
      id = program.operand(program.operand(id, 0), program[id].op.as<prim::Result>().index);
    } else if (body.fusion.stage_of[id] != kNone && may_write_in_place(program, id)) {
      id = program.operand(id, 0);
    } else {
      return id != next && program[id].op == Operation(prim::Parameter{carry}, program[id].op.type);
    }
  }
}

/// Writes the stages of one Nest: those of the merge, or a loop's body.
class Level {
 public:
  Level(KernelWriter& kernel, const Nest& nest, const Column& column, std::vector<Slot>& slots)
      : kernel_(kernel), code_(kernel.code), program_(nest.program), nest_(nest), column_(column), slots_(slots) {}

  void write_merge(Id first, Id end) {
    is_outermost_ = true;
    end_ = end;
    write_stages(first, end);
    for (const auto& [id, home] : std::map(kernel_.homes)) {
      if (nest_.last_stage_of(id) < end) continue;
      if (home.is_whole()) {
        slots_[home.slot].gives.push_back(id);
        continue;
      }
      const Home whole = whole_home(id);
      slots_.back().gives.push_back(id);
      const Scope once(code_, If{is_first_along(column_.axes & ~program_.axes(id))});
      copy(id, whole);
    }
  }

 private:
  Value is_first_along(unsigned axes) const {
    Value test = 1;
    for (const Axis axis : kAxes) {
      if (has(static_cast<AxisSet>(axes), axis)) test = test && column_.at[ordinal(axis)].base == 0;
    }
    return test;
  }

  // Homes.

  Home whole_home(Id like) {
    const auto slot = static_cast<Id>(slots_.size());
    const Type type = program_[like].op.type;
    slots_.push_back({type, program_.shape_binding(like)});
    return {.array = kernel_.signature.slot(slot, type, Parameter::Use::Written),
            .type = type,
            .axes = kAllAxes,
            .slot = slot};
  }

  Home own_home(Id like) {
    const Type type = program_[like].op.type, kept = arithmetic_type(type);
    const int width = column_.has_lanes(program_.axes(like)) ? column_.lanes.width : 1;
    const auto axes = static_cast<AxisSet>(kAllAxes ^ column_.axes);
    Value size = 1;
    for (const Axis axis : kAxes) {
      if (has(axes & program_.axes(like), axis)) size = code_.let(size * kernel_.signature.extent(like, axis));
    }
    if (const std::optional<std::int64_t> count = small_integer(size))
      return {code_.array(code_.new_name("own"), {kept, width}, static_cast<std::size_t>(*count)), type, axes};

    slots_.push_back({.type = kept, .shape = program_.shape_binding(like), .scratch_lanes = width});
    const Value all = kernel_.signature.slot(static_cast<Id>(slots_.size() - 1), kept, Parameter::Use::Written);
    const Value item = code_.let(cast(global_id(), code_.index_type()));
    if (!code_.target().gpu) return {as_array_of(all, kept, width), type, axes, code_.let(item * size)};
    return {as_array_of(all, kept, width), type, axes, item, kernel_.signature.size("items")};
  }

  /// Whether stages `first` up to `end` may write to a home, element by element.
  bool is_free(const Home& home, Id first, Id end) const {
    const std::span stages = std::span(nest_.fusion.stages).subspan(first, end - first);
    return std::ranges::none_of(kernel_.homes, [&](const auto& entry) {
      const Id id = entry.first;
      const auto views = [&](const Stage& stage) { return stage.elsewhere.contains(id); };
      return entry.second == home && (nest_.last_stage_of(id) >= end || std::ranges::any_of(stages, views));
    });
  }

  Home home_for(Id id, Id first, Id end) {
    const auto wanted = wanted_.find(id);
    return wanted != wanted_.end() && is_free(wanted->second, first, end) ? wanted->second : own_home(id);
  }

  /// The home in which a patch or a loop changes an operand. `is_sparse` if it writes only to parts of it.
  Home take(Id operand, Id result, bool is_sparse) {
    const Id number = kernel_.stage_number;
    const bool consumes = nest_.consumes(number, operand);
    const auto own = kernel_.homes.find(operand);
    if (consumes && own != kernel_.homes.end() && !captures_.contains(operand)) return own->second;
    if (is_outermost_ && is_sparse && own == kernel_.homes.end() && (column_.axes & ~program_.axes(operand)) == 0) {
      Home home = whole_home(operand);
      slots_.back().from = operand;
      slots_.back().may_claim = consumes && !is_read_before(operand);
      return home;
    }
    const auto wanted = wanted_.find(result);
    const auto is_taken = [&](const auto& entry) {
      return entry.second == wanted->second && nest_.last_stage_of(entry.first) >= number;
    };
    const bool can_have_wanted = wanted != wanted_.end() && std::ranges::none_of(kernel_.homes, is_taken);
    Home home = can_have_wanted ? wanted->second : own_home(operand);
    copy(operand, home);
    return home;
  }

  /// Any work item may have read any element of an array from outside.
  bool is_read_before(Id array) const {
    const auto reads = [&](const Argument& each) { return each.from == Argument::From::Array && each.id == array; };
    return std::ranges::any_of(kernel_.signature.arguments().passed, reads);
  }

  void copy(Id id, const Home& to) {
    // No stage is current, so all that is stored is loaded.
    const Id number = std::exchange(kernel_.stage_number, kNone);
    for_each_element(kernel_, column_, id, [&](Lowering& element) {
      to.store_at(code_, element.locator(), column_.lanes, element.domain(), element.value(id));
    });
    kernel_.stage_number = number;
  }

  // Stages.

  void write_stages(Id first, Id end) {
    for (Id number = first; number < end;) {
      const Stage& stage = nest_.fusion.stages[kernel_.stage_number = number];
      Id next = number + 1;
      if (stage.whole != kNone && program_[stage.whole].has_body()) {
        write_loop(stage.whole);
      } else if (stage.whole != kNone) {
        const Id blank = stage.whole;
        kernel_.homes.emplace(blank, is_filled_for_export(blank) ? whole_home(blank) : home_for(blank, number, next));
      } else if (stage.changes_base(program_)) {
        patch(stage);
      } else {
        next = end_of_sweep(nest_, number, end);
        sweep(number, next);
      }
      number = next;
    }
  }

  /// Whether only later steps need a value from stage `next` on, and each element belongs to one work item.
  bool is_only_exported(Id id, Id next) const {
    if (!is_outermost_ || (column_.axes & ~program_.axes(id)) != 0) return false;
    const auto reads = [&](const Stage& stage) { return stage.arrays.contains(id); };
    return std::ranges::none_of(std::span(nest_.fusion.stages).subspan(next, end_ - next), reads);
  }

  /// Whether a loop fills a Blank for later steps, as it does a tape. A home of its own would have to be copied out.
  bool is_filled_for_export(Id blank) const {
    if (!is_outermost_ || (column_.axes & ~program_.axes(blank)) != 0 || nest_.last_stage_of(blank) >= end_)
      return false;
    const Id loop = nest_.fusion.stages[nest_.last_stage_of(blank)].whole;
    if (loop == kNone) return false;
    for (Id result = loop + 1, end = end_of_results(program_, loop); result < end; ++result) {
      if (program_.operand(loop, program_[result].op.as<prim::Result>().index) == blank)
        return nest_.last_stage_of(result) >= end_;
    }
    return false;
  }

  void patch(const Stage& stage) {
    const Home home = take(program_.operand(stage.writer, 0), stage.writer, true);
    if (!program_[stage.domain].op.is<prim::Subtrees>()) {
      write_patch_in_home(kernel_, column_, home);
    } else {
      write_subtrees(kernel_, column_, home, code_.target().gpu ? std::nullopt : std::optional(own_home(stage.writer)));
    }
    kernel_.homes.emplace(stage.writer, home);
  }

  void sweep(Id first, Id end) {
    std::map<Id, Home> homes;
    for (const Stage& stage : std::span(nest_.fusion.stages).subspan(first, end - first)) {
      for (const Id id : stage.arrays) {
        if (nest_.fusion.stage_of[id] - first < end - first && nest_.last_stage_of(id) >= end && !homes.contains(id))
          homes.emplace(id, is_only_exported(id, end) ? whole_home(id) : home_for(id, first, end));
      }
    }
    write_sweep(kernel_, column_, first, end, homes);
    kernel_.homes.merge(homes);
  }

  void write_test(Id mask) {
    const Id number = std::exchange(kernel_.stage_number, kNone);
    const Value holds = code_.variable(code_.new_name("holds"), {Type::I32}, 0);
    for_each_element(kernel_, column_, mask,
                     [&](Lowering& element) { code_.assign(holds, holds || any_lane(element.value(mask))); });
    code_.break_if(!holds);
    kernel_.stage_number = number;
  }

  void write_loop(Id id) {
    const LoopView loop(program_, id);
    const std::shared_ptr<const Nest> nest = nest_.body_in_work_item(id, column_.axes);
    std::vector<Id> results(loop.firsts.size(), kNone);
    for (Id result = id + 1; result < end_of_results(program_, id); ++result)
      results[program_[result].op.as<prim::Result>().index] = result;
    std::vector<Home> carries;
    carries.reserve(results.size());
    for (Id k = 0; k < loop.firsts.size(); ++k)
      carries.push_back(take(loop.firsts[k], results[k], is_patched(*nest, k)));

    KernelWriter inner(*nest, kernel_);
    Level body(inner, *nest, column_, slots_);
    for (Id parameter = 0; parameter < loop.body.size(); ++parameter) {
      if (!loop.body[parameter].op.is<prim::Parameter>()) continue;
      const Id position = loop.body[parameter].op.as<prim::Parameter>().position, operand = loop.arrays[position];
      if (position >= carries.size()) body.captures_.insert(parameter);
      if (position < carries.size() || kernel_.homes.contains(operand)) {
        inner.homes.emplace(parameter, position < carries.size() ? carries[position] : kernel_.homes.at(operand));
      } else {
        inner.signature.arrays[parameter] = kernel_.signature.array(operand, false);
      }
    }

    const bool has_test = loop.attributes.has_test();
    const Value pass = code_.counter(code_.new_name("pass"), has_test ? Type::I64 : Type::I32);
    const Value more = has_test ? Value{} : pass < cast(kernel_.signature.number(loop.passes), Type::I32);
    {
      const Scope passes(code_, For{pass, 0, more, pass + 1, body.unrolling()});
      inner.pass = code_.read(cast(pass, Type::I64));
      body.write_pass(carries);
    }
    for (Id k = 0; k < results.size(); ++k) {
      if (results[k] != kNone) kernel_.homes.emplace(results[k], carries[k]);
    }
  }

  /// A pass without loops of its own waits for memory, unless a GPU can start the loads of the next few.
  Unroll unrolling() const {
    const auto is_short = [&](const Stage& stage) {
      return stage.whole == kNone && !stage.has_loop && (program_.axes(stage.domain) & ~column_.axes) == 0;
    };
    return code_.target().gpu && std::ranges::all_of(nest_.fusion.stages, is_short) ? unroll_by(4) : kNeverUnroll;
  }

  void write_pass(const std::vector<Home>& carries) {
    write_stages(0, nest_.stages_of_test());
    if (nest_.test != kNone) write_test(nest_.test);
    for (Id k = 0; k < carries.size(); ++k) want(program_.outputs[k], carries[k]);
    write_stages(nest_.stages_of_test(), static_cast<Id>(nest_.fusion.stages.size()));

    // Carries may exchange values, so all of one shape are loaded before any is stored.
    std::map<std::uint32_t, std::vector<Id>> moved;
    for (Id k = 0; k < carries.size(); ++k) {
      const auto own = kernel_.homes.find(program_.outputs[k]);
      if (own == kernel_.homes.end() || own->second != carries[k])
        moved[program_[program_.outputs[k]].shape].push_back(k);
    }
    kernel_.stage_number = kNone;
    for (const auto& [shape, group] : moved) {
      const std::vector<Id>& ks = group;
      for_each_element(kernel_, column_, program_.outputs[ks[0]], [&](Lowering& element) {
        for (const Id k : ks) element.value(program_.outputs[k]);
        for (const Id k : ks)
          carries[k].store_at(code_, element.locator(), column_.lanes, element.domain(),
                              element.value(program_.outputs[k]));
      });
    }
  }

  /// Offers a carry's home to its next value, and to the value that becomes that in place.
  void want(Id id, const Home& home) {
    const Operation& op = program_[id].op;
    if (nest_.fusion.stage_of[id] == kNone || !wanted_.emplace(id, home).second) return;
    const Stage& stage = nest_.fusion.stages[nest_.fusion.stage_of[id]];
    Id before = kNone;
    if (stage.writer == id && stage.changes_base(program_)) before = program_.operand(id, 0);
    if (stage.whole != kNone && op.is<prim::Result>())
      before = program_.operand(stage.whole, op.as<prim::Result>().index);
    if (before != kNone && nest_.consumes(nest_.fusion.stage_of[id], before)) want(before, home);
  }

  KernelWriter& kernel_;
  Code& code_;
  const Inlined& program_;
  const Nest& nest_;
  const Column& column_;
  std::vector<Slot>& slots_;
  bool is_outermost_ = false;
  Id end_ = 0;  // of the merge's stages
  std::set<Id> captures_;
  std::map<Id, Home> wanted_;
};

/// Opens the block that runs once for each of the work item's tasks.
Column open_column(KernelWriter& kernel, const Merge& merge) {
  Code& code = kernel.code;
  Value task = open_own_tasks(kernel);
  Column column{merge.independent, {}, {merge.width}, merge.has_whole_vectors};
  const std::span firsts = LoopView(kernel.program, merge.loop).firsts;
  for (const Axis axis : kAxes) {
    if (!has(column.axes, axis)) continue;
    const bool has_lanes = axis == first_axis(column.axes), is_last = only(axis) > column.axes / 2;
    const auto like = std::ranges::find_if(firsts, [&](Id id) { return has(kernel.program.axes(id), axis); });
    const Value count = has_lanes ? kernel.signature.size("vectors") : kernel.signature.extent(*like, axis);
    const Value own = position(kernel, code.new_name("own_at"), is_last ? task : task % count);
    task = code.let(task / count);
    column.at[ordinal(axis)] = has_lanes && merge.width > 1 ? ramp(kernel, own * merge.width) : Index{own};
    if (has_lanes && !merge.has_whole_vectors)
      column.lanes = lanes_before(kernel, column.at[ordinal(axis)], kernel.signature.size("length"));
  }
  return column;
}

}  // namespace

Merged write_in_work_item(KernelWriter& kernel, const Nest& nest, const Merge& merge) {
  Merged merged{merge};
  const Column column = merge.reduces_paths ? open_column_by_lanes(kernel, merge) : open_column(kernel, merge);
  Level(kernel, nest, column, merged.slots).write_merge(merge.stages.front(), merge.stages.back() + 1);
  while (kernel.code.current() != &kernel.code.body()) kernel.code.close();
  return merged;
}

}  // namespace steep::detail::jit
