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

/// What has a buffer whatever it costs: outputs, results that end a kernel, and operands that are read whole.
std::vector<bool> find_must_store(const Program& program, bool shares_kernel) {
  std::vector<bool> stored = always_stored(program);
  for (Id id = 0; id < program.size(); ++id) {
    if (runs_in_tiles(program[id].op, shares_kernel)) {
      stored[id] = true;
      continue;
    }
    each_read(program, id, [&](Id from, Access access) { stored[from] = stored[from] || access == Access::Whole; });
  }
  return stored;
}

class StoreChooser {
 public:
  StoreChooser(const Program& program, bool shares_kernel, AxisSet independent)
      : program_(program),
        shares_kernel_(shares_kernel),
        independent_(independent),
        must_store_(find_must_store(program, shares_kernel)),
        stored_(must_store_),
        recipes_(recipes_of(program, stored_)),
        levels_(levels_of(program)),
        patches_(find_patches(program)),
        uses_(program.size()),
        readers_(program.size()) {
    for (const Id operand : program.all_operands) ++readers_[operand];
  }

  std::vector<bool> choose() && {
    for (Id id = program_.size(); id-- > 0;) {
      if (needs_buffer(id)) store(id);
      if (uses_[id].count != Use::Never) tell_operands(id);
    }
    if (independent_ == 0) forget_slices_of_stored(program_, must_store_, stored_);
    if (program_.contains<prim::Update, prim::Scatter>()) {
      const std::vector<Id> last_use = last_uses(program_);
      for (Id id = 0; id < program_.size(); ++id) {
        if (is_written_in_place(program_, stored_, id)) keep_readers_ahead(program_, id, last_use, stored_);
      }
    }
    return std::move(stored_);
  }

 private:
  /// A `by` that no other instruction's Use has.
  static std::uint64_t only_by(Id id) { return ~std::uint64_t{id}; }

  bool needs_buffer(Id id) const {
    const Use& use = uses_[id];
    if (stored_[id] || (patches_[id] && use.count == Use::Repeatedly)) return true;
    // A reshape has the elements of its source, in their order. If either is to be stored, the source is.
    if (program_[id].op.is<prim::Reshape>()) return false;
    // What all work items have in common is not worth an array in each, unless it is needed over and over.
    if ((independent_ & ~program_.axes(id)) != 0 && use.count < Use::Repeatedly) return false;
    return is_worth_storing(recipes_[id], use, program_.axes(id), independent_) &&
           !leaves_storing_to_source(program_, id, readers_);
  }

  /// A stored value is computed once, by its own kernel. Values of one level and shape share that kernel, unless one of
  /// them has to be complete first.
  void store(Id id) {
    const Operation& op = program_[id].op;
    Use& use = uses_[id];
    const Id walked = op.role() == Role::Reduction ? program_.operand(id, 0) : id;
    const bool is_alone = patches_[id] || op.role() == Role::Writer || runs_in_tiles(op, shares_kernel_);
    const bool early = is_alone || (!is_materialised(op) && (use.through_view || use.count == Use::Repeatedly));
    use = {Use::Once, early ? only_by(id) : std::uint64_t{levels_[id]} << 32 | program_[walked].shape};
    stored_[id] = true;
  }

  bool is_stored_patch(Id id) const { return stored_[id] && patches_[id]; }

  void tell_operands(Id id) {
    if (is_stored_patch(id)) {
      const Id base = program_.operand(id, 0);
      stored_[base] = true;
      must_store_[base] = true;
    }
    each_read(program_, id, [&](Id from, Access access) {
      if (program_[id].op.is<prim::Result>() && access == Access::Scattered && !shares_kernel_) {
        const Id source = behind_reshapes(program_, from);
        if (has_edges(program_[source].op, recipes_[source])) stored_[source] = true;
      }
      uses_[from].add(use_of_operand(id, from, access));
    });
  }

  /// How often computing `id` would compute its operand `from`. The first rule that applies wins.
  Use use_of_operand(Id id, Id from, Access access) const {
    const Operation& op = program_[id].op;
    const Use& own = uses_[id];
    if (runs_in_tiles(op, shares_kernel_)) return use_in_tiles(program_, id, from, recipes_[from]);
    if (op.is<prim::Scatter>()) {
      if (!should_store(recipes_[from], Reuse::InScatter, false)) return {Use::Once, Use::kByScatter};
      // A sum in fixed point walks its values twice.
      if (op.as<prim::Scatter>().may_take_table() && access == Access::Reduced) return {Use::InSeveralKernels};
    }
    // Subtrees read in loops of their own. No other loop can stand there, nor a sweep of a work item.
    const bool has_loops =
        independent_ == 0 ? recipes_[from].cost == Recipe::kLoopCost : (program_.axes(from) & ~independent_) != 0;
    if (op.is<prim::Subtrees>() && has_loops) return {Use::Repeatedly};
    if (is_stored_patch(id) && from == program_.operand(id, 1)) return own;
    const bool is_at_own_position = access == Access::InPlace && independent_ != 0 &&
                                    (program_.axes(from) | independent_) == (program_.axes(id) | independent_);
    if (is_at_own_position || is_streamed(program_, id, from, access)) return own;
    if (access == Access::Moved) return {own.count, only_by(id), !op.is<prim::ShortSum>()};
    return {Use::Repeatedly};
  }

  const Program& program_;
  bool shares_kernel_;
  AxisSet independent_;
  // These are for each instruction.
  std::vector<bool> must_store_, stored_;
  std::vector<Recipe> recipes_;
  std::vector<Id> levels_;
  std::vector<bool> patches_;
  std::vector<Use> uses_;
  std::vector<Id> readers_;  // how many it has
};

}  // namespace

bool runs_in_tiles(const Operation& op, bool shares_kernel) {
  return op.is<prim::MatMul>() || op.is<prim::Fourier>() ||
         (op.is<prim::Product>() && op.as<prim::Product>().gains_from_tiles() && !shares_kernel);
}

std::vector<bool> choose_stored(const Program& program, bool shares_kernel, AxisSet independent) {
  return StoreChooser(program, shares_kernel, independent).choose();
}

bool is_written_in_place(const Program& program, const std::vector<bool>& stored, Id id) {
  return stored[id] && may_write_in_place(program, id) && stored[program.operand(id, 0)];
}

}  // namespace steep::detail::jit
