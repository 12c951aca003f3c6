// A piece is written from one pass, its model. An operand from before the stretch becomes one of three things.
//
//     the same cheap value in every pass, such as a mask of positions          a copy of its instructions
//     a Constant in every pass                                                 a Constant, with each pass's number
//     anything else                                                            an Input, with each pass's array
//
// An Input makes its array an output of the piece that computes it. So pieces are written from the last to the first,
// and work that only a later piece has copied is left out of its own.
#include "jit/plan/extract.hpp"

#include <algorithm>
#include <unordered_set>

#include "core/ir/loops.hpp"
#include "jit/plan/hints.hpp"

namespace steep::detail::jit {
namespace {

// A value with a longer history than this is not cheap.
constexpr unsigned kDeepestRecipe = 64;

/// Whether a property of an instruction is the same in all passes.
template <class Property>
bool is_steady(const Program& whole, const Stretch& stretch, Place place, Property property) {
  const auto& first = property(stretch.find(whole, place, 0));
  for (Id pass = 1; pass < stretch.passes; ++pass) {
    if (!(property(stretch.find(whole, place, pass)) == first)) return false;
  }
  return true;
}

}  // namespace

struct Extractor::Draft {
  Piece piece;
  Id model;  // the first instruction of that pass
  Reuse reuse;
  TraceBuilder out = {};
  std::unordered_map<Id, Id> new_id = {};
  std::unordered_map<std::uint32_t, Place> varying_shapes = {};  // by their numbers in the model
  std::vector<Id> shape_from = {};  // for each of its shapes, an instruction of the model that has it

  /// After each instruction that it gets.
  void note_shape(Id original) { shape_from.resize(out.trace.bindings.shapes.size(), original); }
};

Extractor::Extractor(const Trace& trace, const SplitOptions& options, const std::vector<Id>& last_use,
                     std::vector<bool> repeated)
    : trace_(trace),
      program_(trace.program),
      options_(options),
      last_use_(last_use),
      repeated_(std::move(repeated)),
      readers_(program_.size()) {
  for (const Id output : program_.outputs) ++readers_[output];
}

Recipe Extractor::recipe_of(Id id, Reuse reuse, unsigned depth) {
  const std::uint64_t key = std::uint64_t{id} << 8 | static_cast<std::uint8_t>(reuse);
  if (const auto found = recipes_.find(key); found != recipes_.end()) return found->second;
  Recipe recipe;
  recipe.start(program_[id].op.traits());
  if (recipe.cost != Recipe::kLoopCost) {
    each_read(program_, id, [&](Id operand, Access access) {
      const bool is_inline = is_recomputed(operand, reuse, depth + 1);
      recipe.add(is_inline ? recipe_of(operand, reuse, depth + 1) : Recipe::in_memory(program_.axes(operand) == 0),
                 size_beside(program_, id, operand, access));
    });
  }
  return recipes_[key] = recipe;
}

bool Extractor::is_recomputed(Id id, Reuse reuse) { return is_recomputed(id, reuse, 0); }

bool Extractor::is_recomputed(Id id, Reuse reuse, unsigned depth) {
  if (program_[id].op.is<prim::Constant>()) return true;
  if (is_materialised(program_[id].op) || last_use_[id] == kNone || repeated_[id] || depth > kDeepestRecipe)
    return false;
  return !should_store(recipe_of(id, reuse, depth), reuse, program_.axes(id) == 0);
}

bool Extractor::is_needed(const Stretch& stretch, Id offset) const {
  for (Id pass = 0; pass < stretch.passes; ++pass) {
    if (readers_[stretch.begin_of(pass) + offset] > 0) return true;
  }
  return false;
}

std::vector<bool> Extractor::find_live(const Stretch& stretch) const {
  // In a loop, the pieces that need a value may not have been written yet.
  std::vector<bool> live(stretch.length, repeated_[stretch.begin]);
  for (Id k = stretch.length; k-- > 0;) {
    live[k] = live[k] || readers_[stretch.begin + k] > 0;
    if (!live[k]) continue;
    for (const Id operand : program_.operands(stretch.begin + k)) {
      if (operand >= stretch.begin) live[operand - stretch.begin] = true;
    }
  }
  return live;
}

void Extractor::find_varying_shapes(Draft& draft) const {
  const Stretch& stretch = draft.piece.stretch;
  std::unordered_set<std::uint32_t> seen;
  const auto note = [&](Id id, Place place) {
    const auto shape = [&](Id each) { return program_[each].shape; };
    if (seen.insert(shape(id)).second && !is_steady(program_, stretch, place, shape))
      draft.varying_shapes.emplace(shape(id), place);
  };
  for (Id k = 0, slot = 0; k < stretch.length && stretch.passes > 1; ++k) {
    note(draft.model + k, {Place::Kind::Own, k});
    for (const Id operand : program_.operands(draft.model + k)) note(operand, {Place::Kind::Operand, slot++});
  }
}

Id Extractor::add_input(Draft& draft, Id id, Place place) {
  const Stretch& stretch = draft.piece.stretch;
  const bool is_callers = program_[id].op.is<prim::Input>() && trace_.bindings.values[id] >= options_.carries;
  const bool is_shared = place.kind == Place::Kind::Fixed && stretch.passes > 1;
  const prim::Input input{.expires = !is_callers && !is_shared && last_use_[id] < draft.model + stretch.length};
  const Id own = draft.out.add({input, trace_.type(id)}, trace_.shape(id));
  draft.note_shape(id);
  draft.piece.inputs.emplace_back(own, place);
  for (Id pass = 0; pass < stretch.passes; ++pass) ++readers_[stretch.find(program_, place, pass)];
  return own;
}

Id Extractor::add_copy(Draft& draft, Id id, Place place, std::span<const Id> operands) {
  const Operation& op = program_[id].op;
  const Stretch& stretch = draft.piece.stretch;
  if (program_[id].has_body()) {
    const Id own = draft.out.add_with_body(op, operands, trace_.body(id));
    draft.note_shape(id);
    const auto bindings = [&](Id each) -> const Bindings& { return trace_.bindings.bodies[program_[each].body]; };
    if (!is_steady(program_, stretch, place, bindings))
      draft.piece.bodies.emplace_back(draft.out.trace.program[own].body, place);
    return own;
  }
  const Id own = draft.out.add(op, trace_.shape(id), operands, trace_.bindings.values[id]);
  draft.note_shape(id);
  if (op.is<prim::Constant>()) draft.piece.numbers.emplace_back(own, place);
  return own;
}

Id Extractor::bring_invariant(Draft& draft, Id id) {
  if (const auto found = draft.new_id.find(id); found != draft.new_id.end()) return found->second;
  const Place place{Place::Kind::Fixed, id};
  // The piece has one binding for each shape, so it takes no operand whose shape the model has by chance.
  const auto has_steady_shape = [&](Id operand) { return !draft.varying_shapes.contains(program_[operand].shape); };
  if (!is_recomputed(id, draft.reuse) || !std::ranges::all_of(program_.operands(id), has_steady_shape))
    return draft.new_id[id] = add_input(draft, id, place);
  std::vector<Id> operands;
  for (const Id operand : program_.operands(id)) operands.push_back(bring_invariant(draft, operand));
  return draft.new_id[id] = add_copy(draft, id, place, operands);
}

Id Extractor::bring_operand(Draft& draft, Id id, Place place) {
  const Stretch& stretch = draft.piece.stretch;
  if (is_steady(program_, stretch, place, [](Id each) { return each; })) return bring_invariant(draft, id);
  const bool is_constant = program_[id].op.is<prim::Constant>() &&
                           is_steady(program_, stretch, place, [&](Id each) { return program_[each].op; });
  return is_constant ? add_copy(draft, id, place, {}) : add_input(draft, id, place);
}

void Extractor::copy_stretch(Draft& draft) {
  const Stretch& stretch = draft.piece.stretch;
  const std::vector<bool> live = find_live(stretch);
  find_varying_shapes(draft);
  // Apart from the invariants', since the model may read one array both ways.
  std::unordered_map<Id, Id> outer;
  std::vector<Id> operands;
  for (Id k = 0; k < stretch.length; ++k) {
    const Id id = draft.model + k;
    if (!live[k] || program_[id].op.is<prim::Input>()) continue;
    operands.clear();
    for (const Id operand : program_.operands(id)) {
      if (operand >= draft.model && !program_[operand].op.is<prim::Input>()) {
        operands.push_back(draft.new_id.at(operand));
        continue;
      }
      const auto slot =
          static_cast<Id>(program_[id].first_operand + operands.size()) - program_[draft.model].first_operand;
      const auto [entry, is_new] = outer.try_emplace(operand);
      if (is_new) entry->second = bring_operand(draft, operand, {Place::Kind::Operand, slot});
      operands.push_back(entry->second);
    }
    draft.new_id[id] = add_copy(draft, id, {Place::Kind::Own, k}, operands);
  }
}

void Extractor::finish(Draft& draft) {
  Piece& piece = draft.piece;
  piece.trace = std::move(draft.out.trace);
  piece.trace.bindings.table = trace_.bindings.table;
  Program& program = piece.trace.program;
  for (Id k = 0; k < piece.stretch.length; ++k) {
    const Id id = draft.model + k;
    if (program_[id].op.is<prim::Input>() || !is_needed(piece.stretch, k)) continue;
    program.outputs.push_back(draft.new_id.at(id));
    piece.outputs.emplace_back(program.outputs.back(), Place{Place::Kind::Own, k});
  }
  for (const Id id : draft.shape_from) {
    const auto varying = draft.varying_shapes.find(program_[id].shape);
    const Place place = varying != draft.varying_shapes.end() ? varying->second : Place{Place::Kind::Fixed, id};
    piece.shapes.emplace_back(piece.shapes.size(), place);
  }
  program.is_excerpt = true;
  program.repeats = options_.is_body || repeated_[piece.stretch.begin];
  if (piece.stretch.passes > 1) {
    program.wide |= program_.wide;
    program.splits_blocks |= program_.splits_blocks;
  }
  if (program.repeats) add_hints(piece, trace_);
}

std::vector<Piece> Extractor::extract(std::span<const Stretch> stretches) {
  std::vector<Draft> drafts;
  drafts.reserve(stretches.size());
  for (const Stretch& stretch : stretches) {
    const Reuse reuse = repeated_[stretch.begin] ? Reuse::InEachPass : Reuse::InLaterPiece;
    copy_stretch(drafts.emplace_back(Draft{{{}, stretch}, stretch.begin_of(stretch.passes > 1 ? 1 : 0), reuse}));
  }
  std::vector<Piece> pieces;
  for (Draft& draft : drafts) {
    finish(draft);
    if (!draft.piece.outputs.empty() || !draft.piece.inputs.empty()) pieces.push_back(std::move(draft.piece));
  }
  return pieces;
}

}  // namespace steep::detail::jit
