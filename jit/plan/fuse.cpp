// Puts each stored value into the earliest stage that can compute it.
//
// A value may join the stage of what it needs if it reads that only at its own position, and has the stage's shape.
// Work on the results of a stage's reductions joins it as its epilogue. Anything else waits for a later stage.
//
//     %1 = exp %0, output                  stage 0, a store
//     %2 = sum %1                          stage 0, a reduction
//     %3 = log %2, output                  stage 0, its epilogue
//     %4 = divide %1 %2, output            stage 1, since each element needs the whole sum
#include "jit/plan/fuse.hpp"

#include <algorithm>
#include <set>

#include "core/ir/loops.hpp"
#include "jit/plan/store.hpp"

namespace steep::detail::jit {
namespace {

// A GPU keeps one state for each of 256 work items in local memory, of which it has at least 32 KiB.
constexpr std::size_t kMostStateBytes = 120;

std::size_t state_bytes(const Program& program, Id reduction) {
  const std::size_t each = computed_size_of(program[program.operand(reduction, 0)].op.type);
  const Reducer reducer = program[reduction].op.as<prim::Reduce>().reducer;
  return tracks_deviations(reducer) ? 3 * each : finds_position(reducer) ? each + 8 : each;
}

/// The stored values that a value is computed from.
struct Needs {
  std::set<Id> all;
  std::set<Id> elsewhere;  // those read at other positions too
  bool has_loop = false;
};

class Fuser {
 public:
  explicit Fuser(const Program& program)
      : program_(program), fusion_{{}, std::vector<Id>(program.size(), kNone)}, stored_(choose_stored(program)) {}

  std::optional<Fusion> run() {
    for (Id id = 0; id < program_.size(); ++id) {
      const Operation& op = program_[id].op;
      if (!stored_[id] || op.role() == Role::Given) continue;
      if (is_materialised(op) && op.is<prim::Result>()) {
        fusion_.stage_of[id] = fusion_.stage_of[program_.operand(id, 0)];
        continue;
      }
      if (is_materialised(op) && op.role() != Role::Reduction) {
        add_stage(id).whole = id;
        continue;
      }
      const Needs needs = needs_of(id);
      if (needs.all.size() >= kMostBufferArguments) return {};
      place(id, needs);
    }
    return std::move(fusion_);
  }

 private:
  Stage& add_stage(Id id) {
    fusion_.stage_of[id] = static_cast<Id>(fusion_.stages.size());
    buffers_.emplace_back();
    return fusion_.stages.emplace_back();
  }

  Needs needs_of(Id root) const {
    Needs needs;
    std::set<std::pair<Id, bool>> seen;
    std::vector<std::pair<Id, bool>> pending{{root, true}};
    const auto visit = [&](Id id, bool in_place) {
      if (stored_[id]) {
        needs.all.insert(id);
        if (!in_place) needs.elsewhere.insert(id);
      } else if (seen.emplace(id, in_place).second) {
        pending.emplace_back(id, in_place);
      }
    };
    while (!pending.empty()) {
      const Id id = pending.back().first;
      const bool in_place = pending.back().second;
      pending.pop_back();
      each_read(program_, id,
                [&](Id from, Access access) { visit(from, in_place && is_streamed(program_, id, from, access)); });
      needs.has_loop |= program_[id].op.traits().nature == Nature::Loop;
    }
    return needs;
  }

  void place(Id id, const Needs& needs) {
    Id number = 0;
    for (const Id need : needs.all) {
      if (fusion_.stage_of[need] != kNone) number = std::max(number, fusion_.stage_of[need]);
    }
    const bool reduces = program_[id].op.role() == Role::Reduction;
    std::vector<Id>* list = nullptr;
    for (; number < fusion_.stages.size(); ++number) {
      list = list_to_join(number, id, needs);
      if (list != nullptr) break;
    }
    if (list == nullptr) {
      Stage& stage = add_stage(id);
      stage.domain = reduces ? program_.operand(id, 0) : id;
      list = reduces ? &stage.reductions : &stage.stores;
    }
    list->push_back(id);
    Stage& stage = fusion_.stages[number];
    if (reduces) stage.state_bytes += state_bytes(program_, id);
    for (const Id need : needs.all) {
      const bool streamed =
          list != &stage.epilogue && fusion_.stage_of[need] != number && !needs.elsewhere.contains(need);
      if (streamed && std::ranges::count(stage.streams, need) == 0) stage.streams.push_back(need);
    }
    fusion_.stage_of[id] = number;
    buffers_[number].insert(id);
    buffers_[number].insert(needs.all.begin(), needs.all.end());
    stage.buffer_count = buffers_[number].size();
  }

  std::vector<Id>* list_to_join(Id number, Id id, const Needs& needs) {
    Stage& stage = fusion_.stages[number];
    const auto is_new = [&](Id need) { return !buffers_[number].contains(need); };
    const auto added = static_cast<std::size_t>(std::ranges::count_if(needs.all, is_new));
    if (stage.whole != kNone || buffers_[number].size() + added >= kMostBufferArguments) return nullptr;

    bool needs_body = false, needs_results = false;
    for (const Id need : needs.all) {
      if (fusion_.stage_of[need] != number) continue;
      if (needs.elsewhere.contains(need)) return nullptr;
      if (std::ranges::count(stage.stores, need) != 0) {
        needs_body = true;
      } else {
        needs_results = true;
      }
    }

    const Instruction& instruction = program_[id];
    if (instruction.op.role() == Role::Reduction)
      return !needs_results && can_accumulate(stage, id) ? &stage.reductions : nullptr;
    if (!needs_results && instruction.shape == program_[stage.domain].shape) return &stage.stores;
    // An epilogue may run on one work item in many, so it takes no loop.
    const bool follows = !stage.reductions.empty() && instruction.shape == program_[stage.reductions[0]].shape;
    return follows && !needs_body && !needs.has_loop ? &stage.epilogue : nullptr;
  }

  bool can_accumulate(const Stage& stage, Id id) const {
    const Instruction& reduction = program_[id];
    for (const Id other : stage.reductions) {
      const bool same_axes = program_[other].op.as<prim::Reduce>().axes == reduction.op.as<prim::Reduce>().axes;
      if (!same_axes || program_[other].shape != reduction.shape) return false;
    }
    return program_[program_.operand(id, 0)].shape == program_[stage.domain].shape &&
           stage.state_bytes + state_bytes(program_, id) <= kMostStateBytes;
  }

  const Program& program_;
  Fusion fusion_;
  std::vector<bool> stored_;
  std::vector<std::set<Id>> buffers_;  // for each stage
};

}  // namespace

std::optional<Fusion> fuse(const Program& program) { return Fuser(program).run(); }

}  // namespace steep::detail::jit
