// Merges equal work, composes views, and then drops what has become unused.
//
//     %1 = reshape %a                      %1 = reshape %a
//     %2 = sort %1                         %2 = sort %1
//     %3 = reshape %a             ->       %3 = slice %2, at 10
//     %4 = sort %3                         %4 = slice %2, at 90
//     %5 = slice %2, at 10
//     %6 = slice %4, at 90
//
// Two instructions are equal if they do the same to equal operands. No two Constants are, whatever their numbers, since
// a new number must not give a new Program. Equal work that is not worth storing is left twice: it might otherwise have
// to stay in memory from one end of a long trace to the other. Within a kernel, it still merges.
#include <algorithm>
#include <bit>

#include "core/ir/materialise.hpp"
#include "core/ir/rewriter.hpp"
#include "core/passes/passes.hpp"
#include "core/support/hash.hpp"

namespace steep::detail::passes {
namespace {

bool is_plain_copy(const Program& program, Id id) {
  // A last output is a copy on purpose.
  return program[id].op.is(fn::copy) && id != program.outputs.back() &&
         program[program.operand(id, 0)].shape == program[id].shape;
}

/// Whether a view and its source, which is a view too, can be said as one.
bool composes(const Operation& view, const Operation& source) {
  if (view.is<prim::Reshape>()) return source.is<prim::Reshape>();
  if (view.is<prim::Slice>()) return view == source && !view.as<prim::Slice>().strided;
  return view.is<prim::Swap>() && view == source;
}

/// Finds, for each instruction, the first one with the same elements.
class ValueNumbering {
 public:
  explicit ValueNumbering(const Program& program)
      : program_(program), first_(program.size()), readers_(program.size()), has_no_equal_(program.size()) {
    for (const Id operand : program.all_operands) readers_[operand] = readers_[operand] == 0 ? 1 : 2;
    for (Id id = 0; id < program.size(); ++id) {
      const Operation& op = program[id].op;
      const bool is_unique = op.role() == Role::Given || op.role() == Role::Control || op.is<prim::Constant>() ||
                             op.is<prim::Blank>() || op.is(fn::again);
      if (is_plain_copy(program, id)) {
        first_[id] = first_[program.operand(id, 0)];
      } else if (is_unique || std::ranges::any_of(program.operands(id), [&](Id from) { return is_private(from); })) {
        first_[id] = id;
        has_no_equal_[id] = true;
      } else {
        first_[id] = find_or_add(id);
      }
    }
  }
  Id first(Id id) const { return first_[id]; }

 private:
  /// Its one reader can equal no other instruction. That spares most of a host loop's the search.
  bool is_private(Id id) const { return has_no_equal_[id] && readers_[id] == 1; }

  Id find_or_add(Id id) {
    if (table_.empty()) table_.assign(std::bit_ceil(2 * std::size_t{program_.size()}), kNone);
    const std::span<const Id> operands = program_.operands(id);
    std::array<std::uint64_t, 3> key{std::bit_cast<std::uint64_t>(program_[id].op), program_[id].shape, 0};
    if (!operands.empty()) key[2] = std::uint64_t{first_[operands.front()]} << 32 | first_[operands.back()];
    for (std::size_t slot = hash_bytes(key.data(), sizeof key);; ++slot) {
      Id& entry = table_[slot & (table_.size() - 1)];
      if (entry == kNone) entry = id;
      if (entry == id || are_equal(entry, id)) return entry;
    }
  }

  bool are_equal(Id a, Id b) const {
    const auto number = [&](Id operand) { return first_[operand]; };
    return program_[a].op == program_[b].op && program_[a].shape == program_[b].shape &&
           std::ranges::equal(program_.operands(a), program_.operands(b), {}, number, number);
  }

  const Program& program_;
  std::vector<Id> first_, table_;
  std::vector<std::uint8_t> readers_;  // 2 for several
  std::vector<bool> has_no_equal_;
};

/// For each instruction, an earlier one that takes its place, or itself.
std::vector<Id> find_replacements(const Program& program) {
  const ValueNumbering numbers(program);
  std::vector<Recipe> recipes;
  std::vector<Id> replacements(program.size());
  for (Id id = 0; id < program.size(); ++id) {
    replacements[id] = is_plain_copy(program, id) ? program.operand(id, 0) : id;
    if (numbers.first(id) == id || replacements[id] != id) continue;
    if (recipes.empty()) recipes = recipes_of(program, always_stored(program));
    if (should_store(recipes[id], Reuse::InSeveralKernels, program.axes(id) == 0)) replacements[id] = numbers.first(id);
  }
  return replacements;
}

/// Writes a view of a view as one, if it can be. Gives kNone otherwise.
Id composed(Rewriter& rewriter, Id id) {
  TraceBuilder& out = rewriter.out();
  const Operation& view = rewriter.from.program[id].op;
  if (view.role() != Role::View) return kNone;
  const Id inner = rewriter.operands(id)[0];
  if (!composes(view, out.op(inner))) return kNone;
  const Id source = out.trace.program.operand(inner, 0);
  const Shape& shape = rewriter.from.shape(id);
  if (view.is<prim::Slice>()) {
    const Id start = out.call(fn::add, {out.trace.program.operand(inner, 1), rewriter.operands(id)[1]});
    return out.add(view, shape, {source, start});
  }
  return out.shape(source) == shape ? source : out.add(view, shape, {source});
}

}  // namespace

std::optional<Trace> simplify(const Trace& trace) {
  const Program& program = trace.program;
  const std::vector<Id> replacements = find_replacements(program);
  bool has_work = !program.bodies.empty();
  for (Id id = 0; id < program.size() && !has_work; ++id) {
    has_work = replacements[id] != id ||
               (program[id].op.role() == Role::View && composes(program[id].op, program[program.operand(id, 0)].op));
  }
  if (!has_work) return {};
  return applied(prune, rewritten(trace, [&](Rewriter& rewriter, Id id) {
                   if (program[id].has_body()) {
                     rewriter.copy_with_body(id, applied(simplify, trace.body(id)));
                   } else {
                     rewriter[id] = replacements[id] != id ? rewriter[replacements[id]] : composed(rewriter, id);
                   }
                 }));
}

}  // namespace steep::detail::passes
