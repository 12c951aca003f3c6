// What can be learned about a loop from its body: the way that it runs, and how it reads its operands.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/ir/primitives.hpp"

namespace steep::detail {

// Results. These serve every instruction with a body.

std::size_t count_results(const Operation&, const Program& body);
/// The instruction of the body whose type and shape a result has.
Id output_of_result(const Operation&, const Program& body, std::size_t index);
Operation result_operation(const Operation& source, std::size_t index, Type);
/// The instruction after the last Result of `source`.
Id end_of_results(const Program&, Id source);
/// A Result and those that are computed with it: all of a replayed loop's, and otherwise those of its own shape.
std::vector<Id> results_with(const Program&, Id result);

inline bool is_replayed_loop(const Operation& op) { return op.is<prim::Loop>() && op.as<prim::Loop>().is_replayed(); }
bool has_replayed_loop(const Program&);
/// Whether it is a loop that runs by element, or a result of one.
inline bool runs_by_element(const Operation& op) { return op.role() == Role::Control && !is_materialised(op); }

/// For an instruction of a loop's body.
inline bool is_carry(const Operation& op, std::size_t carries) {
  return op.is<prim::Parameter>() && op.as<prim::Parameter>().position < carries;
}

/// The parts of a Loop, by their purpose.
struct LoopView {
  LoopView(const Program&, Id loop);

  prim::Loop attributes;
  std::span<const Id> arrays;  ///< the operands that the body sees, which are the next two lists
  std::span<const Id> firsts;  ///< of the carries
  std::span<const Id> captures;
  Id passes;  ///< kNone if it has a test

  const Program& body;
  // These two are instructions of the body.
  std::span<const Id> nexts;
  Id test;  ///< kNone if it has a number of passes
};

// The way. Each element can run a loop alone if it needs no other element of anything that the loop computes.

/// What may be read at other positions in such a loop.
enum class Viewable {
  Parameters,  ///< arrays from before the loop
  Invariants,  ///< and what follows from them alone
  Views,       ///< and views of those that move with the pass, such as row k of a matrix
};

/// The first operation that keeps the elements from running a body alone, if there is one.
std::optional<Operation> find_obstacle(const Program& body, std::size_t carries, Viewable = Viewable::Views);
/// A Loop, with the way that suits its body.
Operation with_way_of(const Operation& loop, const Program& body, Viewable = Viewable::Views);
/// A sentence for each loop that is replayed, which names its obstacle.
std::vector<std::string> reasons_for_replay(const Program&);

// Reads.

/// For each instruction of a body, whether its test needs it. An inner loop has all its Results. None does for kNone.
std::vector<bool> needed_by_test(const Program& body, Id test);

enum class Need : std::uint8_t { None, InPlace, Elsewhere };

/// For each instruction of a loop's body, where it is needed for some of the loop's Results.
std::vector<Need> needs_in_body(const Program&, Id loop, std::span<const Id> results);
/// The same for each of the loop's operands.
std::vector<Need> needs_of_operands(const Program&, Id loop, std::span<const Id> results);

/// Calls `visit(operand, access)` for all that is read to compute an instruction. A loop that runs by element is
/// computed where its results are, so they read its operands and it reads nothing.
template <class Visit>
void each_read(const Program& program, Id id, Visit visit) {
  const Operation& op = program[id].op;
  const std::span<const Id> operands = program.operands(id);
  if (op.role() != Role::Control) {
    for (std::size_t k = 0; k < operands.size(); ++k) visit(operands[k], op.access(k));
  } else if (is_replayed_loop(op)) {
    // The host has the number of passes.
    for (const Id operand : LoopView(program, id).arrays) visit(operand, Access::Whole);
  } else if (op.is<prim::Result>() && !runs_by_element(op)) {
    visit(operands[0], Access::Whole);
  } else if (op.is<prim::Result>()) {
    const std::vector<Need> needs = needs_of_operands(program, operands[0], results_with(program, id));
    for (std::size_t k = 0; k < needs.size(); ++k) {
      if (needs[k] == Need::None) continue;
      visit(program.operand(operands[0], k), needs[k] == Need::InPlace ? Access::InPlace : Access::Scattered);
    }
  }
}

/// Whether a read takes each element of an operand once, at the position that is being computed.
inline bool is_streamed(const Program& program, Id reader, Id operand, Access access) {
  return access == Access::Reduced || (access == Access::InPlace && program[operand].shape == program[reader].shape);
}

}  // namespace steep::detail
