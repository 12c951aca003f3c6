// Goes back through a trace, and hands each value's cotangent to its operands.
#pragma once

#include <functional>
#include <optional>
#include <unordered_map>

#include "core/ir/rewriter.hpp"
#include "core/passes/derivatives/transpose.hpp"

namespace steep::detail::passes {

/// The cotangents of a trace's values. They are written to the builder in which `values` has the values themselves.
class Backward {
 public:
  /// In a loop's body, the Parameters after the carries collect their terms over all passes.
  struct LoopBody {
    std::size_t carries;
    std::span<const Id> fresh_writes;  ///< see fresh_writes.hpp
    /// Whether the loop may keep a sum of this shape, and not sum it down to its Parameter's in each pass.
    std::function<bool(const Shape&)> may_keep;
    /// Gives what the later passes have left of such a sum.
    std::function<Id(Id parameter, const Shape&)> sum_so_far;
  };

  Backward(Rewriter& values, const std::vector<bool>& active, std::optional<LoopBody> = {});

  /// Does nothing for a value that is not active.
  void add(Id value, const Term&);
  /// Lets a loop go on with a value's term of some shape. It is removed, and is 0 if there is none.
  Id take(Id value, const Shape&);
  /// In the value's own shape. It is final once all the value's uses have been pulled through.
  Id total(Id value) { return of(value).total(out_); }

  /// Hands the cotangent of an instruction without a body to its operands.
  void pull_through(Id);

 private:
  /// The forward rule of one instruction, as it has been written to the builder.
  struct WrittenRule {
    std::span<const Id> stand_ins;         ///< for each operand's tangent, or kNone if it has none
    Id first_stand_in, first_instruction;  ///< The rule's instructions follow the stand-ins, up to the builder's end.
    Id tangent;                            ///< its result
  };

  /// Takes the terms of an instruction's cotangent back through its rule, and adds what arrives to its operands.
  void transpose_rule(Id, const WrittenRule&, std::span<const Id> seeds);
  Cotangent& of(Id value);
  bool is_captured(Id value) const;
  void start_sum(Id value, const Shape&);
  bool hands_on(Id value, Term);
  /// Whether the terms pass through an instruction before they are summed down to its shape.
  bool passes_unsummed(Id) const;

  Rewriter& values_;
  TraceBuilder& out_;
  const Program& program_;
  const std::vector<bool>& active_;
  std::optional<LoopBody> loop_;
  std::vector<bool> follows_from_captured_;  // by elementwise work alone, as far as it moves
  std::vector<std::pair<Id, Shape>> started_;
  std::unordered_map<Id, Cotangent> cotangents_;
};

}  // namespace steep::detail::passes
