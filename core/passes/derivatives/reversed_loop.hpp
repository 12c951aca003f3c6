// Reverse mode through a loop: loops that go forward and keep some of their state, and loops that go back.
#pragma once

#include <memory>

#include "core/passes/derivatives/backward.hpp"
#include "core/passes/derivatives/loop_pullback.hpp"

namespace steep::detail::passes {

/// A way to reverse a loop. All Ids are those of the builder.
class Reversal {
 public:
  Reversal() = default;
  Reversal(const Reversal&) = delete;
  Reversal& operator=(const Reversal&) = delete;
  virtual ~Reversal() = default;

  /// What it keeps if it has no limit.
  virtual std::size_t whole_bytes() const = 0;
  /// Gives the carries' last values. `operands` are the loop's.
  virtual std::vector<Id> go_forward(TraceBuilder&, std::span<const Id> operands, Budget, Kept&) = 0;
  /// Takes the adjoints after the loop, and gives those before it.
  virtual std::vector<Id> go_back(TraceBuilder&, std::vector<Id> adjoints) = 0;
};

/// For a loop whose passes the host knows, and for any other. See counted_reversal.cpp and open_reversal.cpp.
std::unique_ptr<Reversal> counted_reversal(const LoopPullback&, std::size_t passes);
std::unique_ptr<Reversal> open_reversal(const LoopPullback&, bool has_test, std::size_t most_slots);

/// Joins a Reversal to the trace around its loop.
class ReversedLoop {
 public:
  ReversedLoop(const Trace& around, Id loop, const std::vector<bool>& active, Budget);

  std::size_t whole_bytes() const { return reversal_->whole_bytes(); }
  /// Writes what stands for the loop's Results.
  void go_forward(Rewriter& values, Budget, Kept&);
  void go_back(Rewriter& values, Backward&);

 private:
  Id loop_;
  LoopPullback pass_;
  std::unique_ptr<Reversal> reversal_;
};

}  // namespace steep::detail::passes
