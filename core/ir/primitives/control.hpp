// The primitives that join a trace to what is around it: inputs, loops, and their parameters and results.
// Each comment begins with the operands.
#pragma once

#include "core/ir/rules.hpp"

namespace steep::detail::prim {

/// (): a stored array.
struct Input {
  bool expires = false;  ///< it is likely to be needed no more afterwards, so a result may take its memory

  static constexpr Role kRole = Role::Given;
  static Traits traits(Type) { return {"input", 1, Nature::Memory, Exactness::Exact}; }
  static Access access(std::size_t) { return Access::Whole; }
  static bool fits(const InstructionView& at) { return at.arity() == 0; }
  static double work(const InstructionView& at) { return at.size(); }
};

/// (): in a body, an operand of its instruction. For a loop's carry, it is the value at the start of the pass.
struct Parameter {
  std::uint32_t position;

  static constexpr Role kRole = Role::Given;
  static Traits traits(Type) { return {"parameter", 1, Nature::Memory, Exactness::Exact}; }
  static Access access(std::size_t) { return Access::Whole; }
  static bool fits(const InstructionView& at) { return at.arity() == 0; }
  static double work(const InstructionView& at) { return at.size(); }
};

/// (the carries' first values..., other arrays..., the number of passes unless it has a test): repeats its body.
///
/// The body's outputs are the carries' next values, in their own shapes, and then the test's mask. The loop ends in the
/// first pass whose mask is false everywhere, and gives the carries as they were at the start of that pass. Where a
/// mask of several elements is false, it must stay so, and a next value must equal its carry. So the elements may leave
/// the loop in any groups.
struct Loop {
  std::uint16_t carries;
  Ending ending;
  Way way = Way::Replayed;

  bool has_test() const { return ending == Ending::Test; }
  bool is_replayed() const { return way == Way::Replayed; }

  static constexpr Role kRole = Role::Control;
  Traits traits(Type) const { return {"loop", 1, is_replayed() ? Nature::Memory : Nature::Loop, Exactness::Exact}; }
  /// The most that it can need. core/ir/loops.hpp finds what a given body does.
  static Access access(std::size_t) { return Access::Whole; }
  bool fits(const InstructionView& at) const {
    if (has_test()) return at.arity() >= carries;
    return at.arity() > carries && at.has_numbers(at.arity() - 1, at.arity()) && at.type(at.arity() - 1) == Type::I64;
  }
  static double work(const InstructionView&) { return 1; }
};

/// (an instruction with a body): one of its results.
struct Result {
  std::uint16_t index;
  Way way;  ///< that of its loop

  static constexpr Role kRole = Role::Control;
  Traits traits(Type) const {
    return {"result", 1, way == Way::Replayed ? Nature::Memory : Nature::Loop, Exactness::Exact};
  }
  static Access access(std::size_t) { return Access::InPlace; }
  static bool fits(const InstructionView& at) { return at.arity() == 1; }
  static double work(const InstructionView& at) { return at.size(); }
};

using Control = TypeList<Input, Parameter, Loop, Result>;

}  // namespace steep::detail::prim
