// Finds how often the kernels would compute each value, and asks core/ir/materialise.hpp whether that is too often.
//
// The walk goes backwards, so each value has heard from all its readers by its turn. A reader at the same position
// hands on its own Use: within one kernel, equal work merges. A view makes a Use of its own, since it asks at another
// position.
//
//     %1 = exp %0                          used at two positions, so repeatedly; it is costly, and is stored
//     %2 = wrap %1, by 1                   used once
//     %3 = add %1 %2, output               stored, and so computed once
#include "jit/plan/store.hpp"

#include <algorithm>

#include "core/ir/loops.hpp"
#include "core/ir/materialise.hpp"
#include "core/ir/patches.hpp"

namespace steep::detail::jit {
namespace {

/// How the kernels would evaluate a value that is not stored.
struct Use {
  enum Count { Never, Once, InSeveralKernels, Repeatedly } count = Never;
  std::uint64_t by = 0;  // tells single uses apart
  bool through_view = false;

  /// A scatter computes its operands for itself, whichever other kernel does too.
  static constexpr std::uint64_t kByScatter = ~std::uint64_t{0} >> 1;

  void add(const Use& other) {
    if (other.count == Once && other.by == kByScatter && count != Never) return;
    if (count == Never || (count == Once && by == kByScatter)) {
      *this = other;
    } else if (count != Once || other.count != Once || by != other.by) {
      through_view |= other.through_view;
      count = std::max({count, other.count, through_view ? Repeatedly : InSeveralKernels});
    }
  }
};

/// For each instruction, the most results that must be complete before it, one after another.
std::vector<Id> levels_of(const Program& program) {
  std::vector<Id> levels(program.size());
  for (Id id = 0; id < program.size(); ++id) {
    each_read(program, id, [&](Id from, Access) {
      const bool waits = is_materialised(program[from].op) && program[from].op.role() != Role::Given;
      levels[id] = std::max(levels[id], levels[from] + (waits ? 1 : 0));
    });
  }
  return levels;
}

bool is_worth_storing(const Recipe& recipe, const Use& use, AxisSet axes, AxisSet independent) {
  if (use.count <= Use::Once) return false;
  if (use.count == Use::Repeatedly) return should_store(recipe, Reuse::Repeatedly, axes == 0);
  const bool is_array_of_work_item = independent != 0 && (axes & ~independent) != 0;
  return should_store(recipe, is_array_of_work_item ? Reuse::InSeveralSweeps : Reuse::InSeveralKernels, axes == 0);
}

/// The one array of which an instruction is a multiple or the like, if others read that too. Or kNone.
Id shared_source(const Program& program, Id id, const std::vector<Id>& readers) {
  constexpr unsigned kMostCost = 2;
  if (!is_elementwise(program[id].op) || cost_of(program[id].op) > kMostCost) return kNone;
  const std::span<const Id> operands = program.operands(id);
  const auto is_array = [&](Id from) { return program.axes(from) != 0; };
  if (std::ranges::count_if(operands, is_array) != 1) return kNone;
  const Id source = *std::ranges::find_if(operands, is_array);
  return readers[source] > 1 && program[source].shape == program[id].shape ? source : kNone;
}

/// The taps of a transposed stencil are each a multiple of one array. Storing that serves them all.
bool leaves_storing_to_source(const Program& program, Id id, const std::vector<Id>& readers) {
  const Id source = shared_source(program, id, readers);
  return source != kNone && shared_source(program, source, readers) == kNone;
}

/// Stores what would otherwise be computed from the base of a write in place, while or after that is written.
void keep_readers_ahead(const Program& program, Id write, const std::vector<Id>& last_use, std::vector<bool>& stored) {
  const Id base = program.operand(write, 0);
  std::vector<bool> reads_base(write);
  reads_base[base] = true;
  for (Id id = base + 1; id < write; ++id) {
    if (stored[id]) continue;
    each_read(program, id, [&](Id from, Access) { reads_base[id] = reads_base[id] || reads_base[from]; });
    // Storing all of the old array would be no better than copying it.
    const bool is_whole = program[id].shape == program[base].shape || behind_reshapes(program, id) == base;
    // One work item reads before it writes, but several would race.
    const bool races =
        program.axes(program.operand(write, 1)) != 0 && std::ranges::count(program.operands(write), id) != 0;
    if (reads_base[id] && (races || (last_use[id] > write && !is_whole))) {
      stored[id] = true;
      reads_base[id] = false;
    }
  }
}

/// Whether an array in memory is seen through edge tests. They are cheap once, but a loop that gathers would pay for
/// them in every pass, and would first divide each flat position into coordinates.
bool has_edges(const Operation& op, const Recipe& recipe) {
  return (op.is<prim::Clamp>() || op.is<prim::Update>()) && recipe.basis == Recipe::Basis::Memory;
}

/// A product computes an element of one operand for each tile across the other, and a transform each once. `id` tells
/// its uses from others.
Use use_in_tiles(const Program& program, Id id, Id operand, const Recipe& recipe) {
  if (program[id].op.is<prim::Fourier>())
    return recipe.cost == Recipe::kLoopCost ? Use{Use::Repeatedly} : Use{Use::Once, ~std::uint64_t{id}, true};
  const prim::ProductSizes sizes = matrix_product(program[id].op).sizes;
  const bool is_left = operand == program.operand(id, 0);
  const bool has_one_tile = (is_left ? sizes.columns() : sizes.rows()) < prim::ProductSizes::kLongestSide;
  // Behind a reshape, each element would divide its position.
  if (!has_one_tile || recipe.cost == Recipe::kLoopCost || program[operand].op.is<prim::Reshape>())
    return {Use::Repeatedly};
  return {Use::Once, ~std::uint64_t{id} - (is_left ? 0 : kNone), true};
}

/// The walk weighs a value before it knows whether its operands will be stored. A slice of one that is stored after all
/// is as cheap to read as a copy of it.
void forget_slices_of_stored(const Program& program, const std::vector<bool>& must_store, std::vector<bool>& stored) {
  std::vector<bool> is_in_memory = stored;
  for (Id id = 0; id < program.size(); ++id) {
    const Operation& op = program[id].op;
    const bool is_plain = op.is<prim::Slice>() && !op.as<prim::Slice>().strided;
    if (!is_plain || must_store[id] || !is_in_memory[program.operand(id, 0)]) continue;
    is_in_memory[id] = true;
    stored[id] = false;
  }
}

}  // namespace

bool runs_in_tiles(const Operation& op, bool shares_kernel) {
  return op.is<prim::MatMul>() || op.is<prim::Fourier>() ||
         (op.is<prim::Product>() && op.as<prim::Product>().gains_from_tiles() && !shares_kernel);
}

std::vector<bool> choose_stored(const Program& program, bool shares_kernel, AxisSet independent) {
  std::vector<bool> stored = always_stored(program);
  for (Id id = 0; id < program.size(); ++id) {
    if (runs_in_tiles(program[id].op, shares_kernel)) {
      stored[id] = true;
      continue;
    }
    each_read(program, id, [&](Id from, Access access) { stored[from] = stored[from] || access == Access::Whole; });
  }

  std::vector<bool> must_store = stored;
  const std::vector<Recipe> recipes = recipes_of(program, stored);
  const std::vector<Id> levels = levels_of(program);
  const std::vector<bool> patches = find_patches(program);
  std::vector<Use> uses(program.size());
  std::vector<Id> readers(program.size());
  for (const Id operand : program.all_operands) ++readers[operand];
  for (Id id = program.size(); id-- > 0;) {
    const Operation& op = program[id].op;
    const std::uint64_t unique = ~std::uint64_t{id};
    Use& use = uses[id];
    // A reshape has the elements of its source, in their order. If either is to be stored, the source is.
    // What all work items have in common is not worth an array in each, unless it is needed over and over.
    const bool is_common = (independent & ~program.axes(id)) != 0 && use.count < Use::Repeatedly;
    const bool is_costly = !op.is<prim::Reshape>() && !is_common &&
                           is_worth_storing(recipes[id], use, program.axes(id), independent) &&
                           !leaves_storing_to_source(program, id, readers);
    const bool is_tiled = runs_in_tiles(op, shares_kernel);
    if (stored[id] || is_costly || (patches[id] && use.count == Use::Repeatedly)) {
      // Values of one level and shape share a kernel, unless one of them has to be complete first.
      const Id walked = op.role() == Role::Reduction ? program.operand(id, 0) : id;
      const bool is_alone = patches[id] || op.role() == Role::Writer || is_tiled;
      const bool early = is_alone || (!is_materialised(op) && (use.through_view || use.count == Use::Repeatedly));
      use = {Use::Once, early ? unique : std::uint64_t{levels[id]} << 32 | program[walked].shape};
      stored[id] = true;
    }
    if (use.count == Use::Never) continue;

    if (stored[id] && patches[id]) stored[program.operand(id, 0)] = must_store[program.operand(id, 0)] = true;
    each_read(program, id, [&](Id from, Access access) {
      if (op.is<prim::Result>() && access == Access::Scattered && !shares_kernel) {
        const Id source = behind_reshapes(program, from);
        if (has_edges(program[source].op, recipes[source])) stored[source] = true;
      }
      if (is_tiled) return uses[from].add(use_in_tiles(program, id, from, recipes[from]));
      if (op.is<prim::Scatter>() && !should_store(recipes[from], Reuse::InScatter, false))
        return uses[from].add({Use::Once, Use::kByScatter});
      // A sum in fixed point walks its values twice.
      if (op.is<prim::Scatter>() && op.as<prim::Scatter>().may_take_table() && access == Access::Reduced)
        return uses[from].add({Use::InSeveralKernels});
      // Subtrees read in loops of their own. No other loop can stand there, nor a sweep of a work item.
      const bool has_loops =
          independent == 0 ? recipes[from].cost == Recipe::kLoopCost : (program.axes(from) & ~independent) != 0;
      if (op.is<prim::Subtrees>() && has_loops) return uses[from].add({Use::Repeatedly});
      if (stored[id] && patches[id] && from == program.operand(id, 1)) return uses[from].add(use);
      const bool is_at_own_position = access == Access::InPlace && independent != 0 &&
                                      (program.axes(from) | independent) == (program.axes(id) | independent);
      if (is_at_own_position || is_streamed(program, id, from, access)) return uses[from].add(use);
      uses[from].add(access == Access::Moved ? Use{use.count, unique, !op.is<prim::ShortSum>()} : Use{Use::Repeatedly});
    });
  }
  if (independent == 0) forget_slices_of_stored(program, must_store, stored);
  if (!program.contains<prim::Update, prim::Scatter>()) return stored;

  const std::vector<Id> last_use = last_uses(program);
  for (Id id = 0; id < program.size(); ++id) {
    if (is_written_in_place(program, stored, id)) keep_readers_ahead(program, id, last_use, stored);
  }
  return stored;
}

bool is_written_in_place(const Program& program, const std::vector<bool>& stored, Id id) {
  return stored[id] && may_write_in_place(program, id) && stored[program.operand(id, 0)];
}

}  // namespace steep::detail::jit
