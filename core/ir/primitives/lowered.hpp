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

/// (parameters..., other arrays..., a seed unless it is by each): runs its body once. Its results are the body's first
/// output, a derivative of that for each parameter, and then any further outputs. The body begins with the Parameters,
/// in their order. See core/passes/differentiate.cpp.
struct Derivatives {
  enum class Mode : std::uint16_t {
    ByEach,   ///< Each parameter is a single number.
    Along,    ///< There is one parameter, and the seed is its direction.
    Reverse,  ///< The seed weighs the output's elements, and each derivative has its parameter's shape.
  };

  std::uint16_t parameters;
  Mode mode = Mode::ByEach;

  static constexpr Role kRole = Role::Lowered;
  Traits traits(Type) const {
    // Its value is so small a part of its work that all its results are computed together.
    if (mode == Mode::Reverse) return {"gradient", 1, Nature::Memory, Exactness::Exact};
    return {"derivatives", 1, Nature::Loop, Exactness::Exact};
  }
  static Access access(std::size_t) { return Access::Whole; }
  bool fits(const InstructionView& at) const { return at.arity() >= parameters + (mode == Mode::ByEach ? 0U : 1U); }
  static double work(const InstructionView&) { return 1; }
};

/// (b, x, other arrays...): the solution of a linear system, whose derivatives are further solutions.
/// For a vector v, which is its first Parameter, the body gives the matrix times v and then the solution for v.
/// Unless the matrix is symmetric, it then gives the same two for the transposed matrix.
struct Solve {
  bool is_solved;  ///< x is the solution already; otherwise it has no meaning

  enum Operand : std::uint8_t { kLoad, kSolution };
  enum Output : std::uint8_t { kProduct, kSolved, kTransposedProduct, kTransposedSolved };

  static constexpr Role kRole = Role::Lowered;
  static Traits traits(Type) { return {"solve", 1, Nature::Memory, Exactness::Exact}; }
  static Access access(std::size_t) { return Access::Whole; }
  static bool fits(const InstructionView& at) { return at.arity() >= 2 && at.shape(kLoad) == at.shape(kSolution); }
  static double work(const InstructionView&) { return 1; }
};

/// (y, y, the operands of the function that gave y..., other arrays...): y, with a user's pullback as its derivative.
/// The body's first Parameter stands for the weights. It gives y, then a cotangent for each of those operands, and then
/// any further results. See core/passes/derivatives/own_gradients.cpp.
struct OwnGradient {
  std::uint16_t operands;

  enum Operand : std::uint8_t { kWeights, kResult, kFirstOperand };

  static constexpr Role kRole = Role::Lowered;
  static Traits traits(Type) { return {"with_gradient", 0, Nature::Memory, Exactness::Exact}; }
  static Access access(std::size_t) { return Access::Whole; }
  bool fits(const InstructionView& at) const { return at.arity() >= std::size_t{kFirstOperand} + operands; }
  static double work(const InstructionView&) { return 1; }
};

/// (array): the array, which a user's rule gave in place of another.
struct Rewritten {
  /// A sentence on the rule, for `explain`.
  struct Note {
    std::string text;
  };

  std::uint32_t note;  ///< in the Registry of those

  static constexpr Role kRole = Role::Lowered;
  static Traits traits(Type) { return {"rewritten", 0, Nature::Move, Exactness::Exact}; }
  static Access access(std::size_t) { return Access::InPlace; }
  static bool fits(const InstructionView& at) { return at.arity() == 1 && at.is_like_result(0); }
  static double work(const InstructionView&) { return 1; }
};

using Lowered = TypeList<Write, Check, FaultOf, WithFault, Derivatives, Solve, OwnGradient, Rewritten>;

}  // namespace steep::detail::prim
