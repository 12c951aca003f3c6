// The primitives that say what a program means, and leave it to a pass how. Each comment begins with the operands.
#pragma once

#include "core/ir/rules.hpp"

namespace steep::detail::prim {

/// (array, flat positions, values, what is there afterwards): one statement of a parallel_for, or a scatter.
///
/// The last operand has the shape of the loop. The writes of one loop to one array form a chain, of which only the
/// last has a value. See core/passes/lower_writes.cpp.
struct Write {
  bool adds;
  bool is_last;
  bool is_unique;  ///< no two iterations of any write in the chain meet, so that the result may fuse

  static constexpr Role kRole = Role::Lowered;
  Traits traits(Type) const { return {"write", 4, is_unique ? Nature::Arithmetic : Nature::Memory, Exactness::Exact}; }
  static Access access(std::size_t) { return Access::Whole; }
  static bool fits(const InstructionView& at) {
    return at.arity() == 4 && at.is_like_result(0) && at.type(2) == at.type() && at.type(3) == at.type() &&
           broadcasts_to(at.shape(1), at.shape(3)) && broadcasts_to(at.shape(2), at.shape(3));
  }
  static double work(const InstructionView& at) { return std::max(at.size(), at.size(3)); }
};

/// (array, indices, mask, extent): the array, with a fault if the mask is false for any index.
/// See core/passes/lower_faults.cpp, for the next two as well.
struct Check {
  Checked what;

  static constexpr Role kRole = Role::Lowered;
  static Traits traits(Type) { return {"check", 0, Nature::Move, Exactness::Exact}; }
  static Access access(std::size_t) { return Access::InPlace; }
  static bool fits(const InstructionView& at) {
    return at.has_numbers(3, 4) && at.is_like_result(0) && at.type(1) == Type::I64 && at.type(2) == Type::Bool;
  }
  static double work(const InstructionView& at) { return at.size(2); }
};

/// (array): the code of its fault, or 0.
struct FaultOf {
  static constexpr Role kRole = Role::Lowered;
  static Traits traits(Type) { return {"fault_of", 0, Nature::Move, Exactness::Exact}; }
  static Access access(std::size_t) { return Access::InPlace; }
  static bool fits(const InstructionView& at) { return at.arity() == 1 && at.type() == Type::U64 && at.size() == 1; }
  static double work(const InstructionView&) { return 1; }
};

/// (array, code): the array, with that fault too.
struct WithFault {
  static constexpr Role kRole = Role::Lowered;
  static Traits traits(Type) { return {"with_fault", 0, Nature::Move, Exactness::Exact}; }
  static Access access(std::size_t) { return Access::InPlace; }
  static bool fits(const InstructionView& at) {
    return at.has_numbers(1, 2) && at.is_like_result(0) && at.type(1) == Type::U64;
  }
  static double work(const InstructionView&) { return 1; }
};

/// (parameters..., other arrays...): runs its body once. Its results are the body's first output, the derivative of
/// that by each parameter, and then any further outputs. See core/passes/differentiate.cpp.
struct Derivatives {
  std::uint16_t parameters;

  static constexpr Role kRole = Role::Lowered;
  static Traits traits(Type) { return {"derivatives", 1, Nature::Loop, Exactness::Exact}; }
  static Access access(std::size_t) { return Access::Whole; }
  bool fits(const InstructionView& at) const { return at.arity() >= parameters; }
  static double work(const InstructionView&) { return 1; }
};

using Lowered = TypeList<Write, Check, FaultOf, WithFault, Derivatives>;

}  // namespace steep::detail::prim
