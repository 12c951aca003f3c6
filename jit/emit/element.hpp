// An instruction at one position, as the entry of its primitive sees it. The entries are in elements.cpp.
#pragma once

#include "jit/emit/lower.hpp"

namespace steep::detail::jit {

class Element {
 public:
  Element(Lowering& lowering, Lowering::Request request)
      : kernel(lowering.kernel_),
        code(lowering.code_),
        locator(lowering.locator_),
        indexer(locator.indexer()),
        lanes(lowering.lanes_),
        assumptions(lowering.assumptions_),
        id(request.first),
        op(kernel.program[id].op),
        position(lowering.positions_[request.second]),
        lowering_(lowering),
        request_(request) {}

  std::size_t arity() const { return kernel.program[id].arity; }
  Id operand(std::size_t k) const { return kernel.program.operand(id, k); }
  Index coordinate(Axis axis) const { return locator.coordinate(position, axis); }

  // These two give an empty value for an operand that has not been computed yet. The entry must then give an empty
  // value too, and it is called again later. That keeps a long chain of instructions off the call stack.

  Value in_place(std::size_t k) const { return lowering_.ask(lowering_.operand(request_, k)); }
  Value at(std::size_t k, Position elsewhere) const { return lowering_.ask(request_at(k, std::move(elsewhere))); }

  /// Computes an operand now, in the current block if it has to.
  Value now_at(std::size_t k, Position elsewhere) const { return lowering_.value(request_at(k, std::move(elsewhere))); }
  /// An operand that is a single number, in its own type or in that of positions.
  Value number(std::size_t k) const { return lowering_.value(lowering_.operand(request_, k)); }
  Value offset(std::size_t k) const { return code.convert(number(k), code.index_type()); }
  /// An operand that is read in place, for an entry that looks into it.
  Element element_of(std::size_t k) const { return {lowering_, lowering_.operand(request_, k)}; }

  /// The pass of the loop around it.
  Value pass() const { return lowering_.loops_.at(kernel.program.loop_around(id)).pass; }
  /// The block around all of the body's loops.
  Block* body() const { return lowering_.body_; }

  KernelWriter& kernel;
  Code& code;
  Locator& locator;
  Indexer& indexer;
  const Lanes& lanes;
  Assumptions* const assumptions;  ///< null but in the fast version of a stencil
  const Id id;
  const Operation& op;
  const Position position;

 private:
  Lowering::Request request_at(std::size_t k, Position elsewhere) const {
    return {operand(k), lowering_.number_of(std::move(elsewhere))};
  }

  Lowering& lowering_;
  Lowering::Request request_;
};

/// Takes any primitive that fuses.
Value compute(const Element&);
/// In product.cpp.
Value multiply_matrices(prim::Product, const Element&);
/// In sparse_rows.cpp.
Value multiply_rows(prim::Sparse, const Element&);

}  // namespace steep::detail::jit
