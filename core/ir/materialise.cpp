// Builds recipes, and weighs them against memory. The thresholds are in the units of core/ir/cost.hpp.
#include "core/ir/materialise.hpp"

#include "core/ir/cost.hpp"
#include "core/ir/loops.hpp"

namespace steep::detail {
namespace {

// One load and a little arithmetic.
constexpr unsigned kCheap = 2 * kLoadCost - 1;
// Less than a launch, even when every work item repeats it.
constexpr unsigned kCheapNumber = 120;
// A second kernel generates a normal draw again faster than it loads one.
constexpr unsigned kCheapDraw = 48;
// One load and a function such as exp. Storing that would save no load, and add a store.
constexpr unsigned kCheapFromOneArray = 4 * kLoadCost;
// A few loads and a division. Each array of a work item takes registers, or trips to memory that nothing hides.
constexpr unsigned kCheapInWorkItem = 60;
// A scatter waits for memory far longer than this takes.
constexpr unsigned kCheapBesideScatter = 400;
// Storing takes a sweep of its own, whose rows each wait for memory. On an H200, steps of Crank-Nicolson took 50 ms
// with their right side stored, and 39 without.
constexpr unsigned kCheapRow = 200;
// Memory matters more than time for an N x N broadcast.
constexpr unsigned kCheapExpansion = 2000;
// Such a broadcast is kept for later evaluations only if it is needed over and over, and is small.
constexpr std::size_t kLargestKeptExpansion = std::size_t{256} << 20;

}  // namespace

Recipe::Size size_beside(const Program& program, Id reader, Id operand, Access access) {
  if (program.axes(operand) == 0 && program.axes(reader) != 0) return Recipe::Size::SingleNumber;
  const bool broadcasts = access == Access::InPlace && program[operand].shape != program[reader].shape;
  return broadcasts ? Recipe::Size::Smaller : Recipe::Size::Same;
}

std::vector<Recipe> recipes_of(const Program& program, const std::vector<bool>& stored) {
  std::vector<Recipe> recipes(program.size());
  for (Id id = 0; id < program.size(); ++id) {
    recipes[id].start(program[id].op.traits());
    if (recipes[id].cost == Recipe::kLoopCost) continue;
    each_read(program, id, [&](Id operand, Access access) {
      const Recipe from = stored[operand] ? Recipe::in_memory(program.axes(operand) == 0) : recipes[operand];
      recipes[id].add(from, size_beside(program, id, operand, access));
    });
  }
  return recipes;
}

std::vector<bool> always_stored(const Program& program) {
  std::vector<bool> stored(program.size());
  for (Id id = 0; id < program.size(); ++id) stored[id] = is_materialised(program[id].op);
  for (const Id output : program.outputs) stored[output] = true;
  return stored;
}

bool should_store(const Recipe& recipe, Reuse reuse, bool single_number) {
  // A later piece would need the operands too, so only what reads no array is worth computing there, or an
  // N x N broadcast.
  if (reuse == Reuse::InLaterPiece) {
    const bool expands = recipe.basis == Recipe::Basis::SmallerArrays && !single_number;
    return expands ? recipe.cost > kCheapExpansion : recipe.loads || !recipe.is_trivial();
  }
  if (single_number) return recipe.cost > kCheapNumber;
  if (reuse == Reuse::InScatter) return recipe.cost > kCheapBesideScatter;
  if (reuse == Reuse::RowByRow) return recipe.cost > kCheapRow;
  if (reuse == Reuse::Repeatedly) return recipe.cost > kCheap;
  if (reuse == Reuse::InEachPass)
    return recipe.cost > (recipe.basis == Recipe::Basis::SmallerArrays ? kCheapExpansion : kCheap);
  if (recipe.basis <= Recipe::Basis::Positions) return recipe.cost > kCheapExpansion;
  if (reuse == Reuse::InSeveralSweeps) return recipe.cost > kCheapInWorkItem;
  if (!recipe.loads) return recipe.cost > kCheapDraw;
  return recipe.cost > (recipe.streams == 1 ? kCheapFromOneArray : kCheap);
}

bool should_store(const Recipe& recipe, const History& history) {
  if (recipe.is_trivial()) return false;
  if (history.frees_memory) return true;
  const bool expands = recipe.basis == Recipe::Basis::SmallerArrays && history.elements > 1;
  return expands ? history.runs >= kMostCountedRuns && history.bytes <= kLargestKeptExpansion : history.runs > 0;
}

}  // namespace steep::detail
