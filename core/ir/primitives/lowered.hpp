// The primitives that say what a program means, and leave it to a pass how. Each comment begins with the operands.
#pragma once

#include "core/ir/rules.hpp"

namespace steep::detail::prim {

/// (array, and then four for each statement): all the writes of a parallel_for to one array, or a scatter.
///
/// A statement has its flat positions, its values, what is there afterwards in the shape of the loop, and a Constant
/// that says whether it adds. See core/passes/lower_writes.cpp.
struct Write {
  bool is_unique;  ///< no two iterations of any one statement meet, so that the result may fuse
  bool fast;       ///< it adds real numbers, and was recorded under Math::Fast

  /// Within a statement.
  enum Operand : std::uint8_t { kFlat, kValues, kAfterwards, kAdds, kOperandsEach };

  static constexpr Role kRole = Role::Lowered;
  Traits traits(Type) const { return {"write", 4, is_unique ? Nature::Arithmetic : Nature::Memory, Exactness::Exact}; }
  static Access access(std::size_t) { return Access::Whole; }
  static bool fits(const InstructionView& at) {
    bool fit = at.arity() > 1 && at.arity() % kOperandsEach == 1 && at.is_like_result(0);
    for (std::size_t k = 1; fit && k < at.arity(); k += kOperandsEach) {
      fit = at.type(k + kValues) == at.type() && at.type(k + kAfterwards) == at.type() &&
            at.shape(k + kAfterwards) == domain(at) && broadcasts_to(at.shape(k + kFlat), domain(at)) &&
            broadcasts_to(at.shape(k + kValues), domain(at)) && at.number(k + kAdds).has_value();
    }
    return fit;
  }
  static double work(const InstructionView& at) { return std::max(at.size(), at.size(1 + kAfterwards)); }

  /// The shape of the loop.
  static const Shape& domain(const InstructionView& at) { return at.shape(1 + kAfterwards); }
};

/// (array, indices, mask, extent): the array, with a fault if the mask is false for any index.
/// See core/passes/lower_faults.cpp, for the next two as well.
struct Check {
  Checked what = Checked::Gather;
  bool is_plain = false;  ///< the mask says just whether each index lies inside the extent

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
