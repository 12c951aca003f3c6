// Runs the pieces of a trace in turn, and the passes of a replayed loop. After an exception, each goes on where it was.
#pragma once

#include "core/ir/replay.hpp"
#include "jit/engine/execute.hpp"

namespace steep::detail::jit {

class SequenceRun {
 public:
  SequenceRun(Workspace&, Sequence);

  /// `arrays` is the list that the trace's Inputs are bound to, and `pass` is for the Counter of a body.
  void start(std::span<const BufferPtr> arrays, std::int64_t pass = 0);
  /// Runs to the end, or until the given instruction has its array.
  void run(Id until = kNone);
  /// Each output is taken once.
  BufferPtr take_output(std::size_t k) { return take(outputs()[k]); }
  const BufferPtr& array(Id id) const { return arrays_[id]; }
  const std::vector<Id>& outputs() const { return pieces_.whole.program.outputs; }
  /// For a run that has not reached its end.
  void abandon() { std::ranges::fill(arrays_, nullptr); }

 private:
  BufferPtr take(Id);
  void run_piece(std::size_t number);

  Workspace& workspace_;
  Pieces pieces_;
  std::vector<std::shared_ptr<BuiltPlan>> plans_;
  std::vector<std::unique_ptr<Execution>> executions_;
  std::vector<Id> inputs_;
  std::vector<BufferPtr> arrays_;
  std::vector<std::uint32_t> readers_;  // that are still to come
  std::size_t round_ = 0, piece_ = 0;
  Id pass_ = 0;
  bool has_inputs_ = false;  // the current piece
};

class LoopRun {
 public:
  LoopRun(Workspace&, const Trace&, Id loop);

  void start(std::vector<BufferPtr> operands, std::int64_t most_passes);
  bool is_running() const { return next_ != Next::Start; }
  /// Gives the last value of each carry, in a buffer that nothing else has.
  std::vector<BufferPtr> finish();

 private:
  enum class Next { Start, Pass, Test, Body, Results };

  bool test_holds();

  Workspace& workspace_;
  prim::Loop loop_;
  bool can_run_ahead_;  // of the test, since a pass leaves its carries as they are
  SequenceRun body_;
  std::vector<BufferPtr> operands_;
  std::int64_t pass_ = 0, passes_ = 0;
  Next next_ = Next::Start;
};

}  // namespace steep::detail::jit
