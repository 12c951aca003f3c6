// One pass of a loop in both directions, which the ways to reverse a loop have in common.
#pragma once

#include "core/passes/derivatives/pullback.hpp"

namespace steep::detail::passes {

/// The *adjoints* are what a reversed loop carries: the cotangents of the active carries, and then the pullback's sums.
struct LoopPullback {
  LoopPullback(const Trace& around, Id loop, const std::vector<bool>& active, Budget);

  /// `arrays` has the carries and then the captured arrays, as instructions of `out`.
  Rewriter write_pass(TraceBuilder& out, std::span<const Id> arrays, Id pass) const;
  /// Gives the adjoints before the pass. Each of `known` is an instruction of the body, and what stands for it.
  std::vector<Id> write_pullback(TraceBuilder& out, std::vector<Id> arrays, Id pass, std::span<const Id> adjoints,
                                 std::span<const std::pair<Id, Id>> known = {}) const;

  std::size_t bytes_of_carries() const;
  /// What going back takes beside the tape and the checkpoints.
  std::size_t working_bytes() const;

  Trace body;
  std::size_t carries;
  Ends ends;
  Pullback pullback;
};

/// These add each of a list to a loop, and give their Parameters.
std::vector<Id> carry_each(LoopBuilder&, std::span<const Id> firsts);
std::vector<Id> capture_each(LoopBuilder&, std::span<const Id> outer);
void set_each_next(LoopBuilder&, std::span<const Id> carries, std::span<const Id> nexts);
std::vector<Id> concatenated(std::vector<Id>, std::span<const Id>);

}  // namespace steep::detail::passes
