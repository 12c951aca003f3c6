// Writes down what a thread records while the function of a derivative runs.
//
// The graph cannot serve for that, because a node lets go of its operands once it is stored, and a function may read or
// evaluate its intermediate results. A tape holds none of those. So what it gives does not depend on what was
// evaluated, and an `eval` in a loop keeps no array alive.
//
// This tape lists operations. The tapes of core/passes/derivatives are arrays, with a value from each pass of a loop.
#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/ir/builder.hpp"
#include "lib/trace/capture.hpp"

namespace steep::detail {

/// A call of a function whose pullback cannot be recorded, as when that runs an inline kernel. A tape sees only its
/// result, and lib/language/staged_gradient.hpp calls the pullback itself.
struct OpaqueCall {
  Value result;
  std::vector<Value> operands;
  /// Gives a cotangent for each operand.
  std::function<std::vector<Value>(const Value& weights)> pull_back;
};

class Tape {
 public:
  /// Gives each parameter a node of its own, so that other uses of the same array count as constants.
  explicit Tape(std::span<const Value> arrays);
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;
  ~Tape() {
    innermost_ = outer_;
    --count_;
  }

  /// One for each array. An empty array stands for itself and stays off the tape, since no instruction is empty.
  std::span<const Value> parameters() const { return parameters_; }
  /// The arrays that are not empty. They are the first Parameters of a history.
  const std::vector<Value>& arrays() const { return arrays_; }
  /// All that has been recorded for some results since the tape began.
  /// Throws ArgumentError if one of them changes smoothly with an array that was refused.
  Captured history_of(std::span<const Value> results);
  /// In their order. Their results are no longer refused, and each stays a Parameter of a history.
  std::vector<OpaqueCall> take_opaque_calls();
  /// Lets an array that the tape has not met stand for one that it has.
  void identify(const Value& array, const Value& recorded);

  /// Null if this thread has none.
  static const Tape* innermost() { return innermost_; }
  /// Whether this thread has one.
  static bool is_open() { return innermost_ != nullptr; }
  /// How many it has, including those that are paused.
  static unsigned count() { return count_; }
  /// Whether it has one that is paused. What is recorded meanwhile may later be played on that one.
  static bool has_paused() { return count_ != (is_open() ? innermost_->depth_ : 0); }
  /// Whether an array changes smoothly with a parameter of one of this thread's tapes.
  static bool moves(const Node&);
  /// For an array that was computed from some sources in a way that has no derivative. Where one of those moves, the
  /// array is refused. `moves_unseen` says that it moves even if they do not. It must be no Constant or Iota.
  static void refuse(const Value& array, std::span<const Value> sources, bool moves_unseen, const std::string& reason);
  /// Refuses its result likewise, unless the tape's owner takes the opaque call.
  static void note_opaque_call(const OpaqueCall&, const std::string& reason);
  /// Writes a node that has just been recorded on each of this thread's tapes.
  static void note(Node& node) {
    if (is_open()) note_on_each(node);
  }

  /// While it lasts, this thread's tapes take what is recorded as constants.
  class Pause {
   public:
    Pause() : paused_(std::exchange(innermost_, nullptr)) {}
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause() { innermost_ = paused_; }

   private:
    Tape* paused_;
  };

 private:
  static void note_on_each(Node&);
  void write(const Node&);
  bool moves_here(const Node&) const;
  void require_none_refused() const;
  /// kNone for a node that the tape has not met.
  Id find(const Node&) const;
  /// A node from before the tape, or from another thread, becomes a Parameter.
  Id id_of(Node&);
  Id add_parameter(Node&);

  static inline thread_local constinit Tape* innermost_ = nullptr;
  static inline thread_local constinit unsigned count_ = 0;
  Tape* outer_ = innermost_;
  unsigned depth_ = outer_ != nullptr ? outer_->depth_ + 1 : 1;
  std::uint64_t scope_;  // the bodies of loops that begin later are captured by those loops
  std::uint64_t first_entry_;
  std::vector<Value> parameters_, arrays_;
  TraceBuilder out_;
  std::vector<bool> moves_;       // for each instruction
  std::vector<Id> ids_;           // for each node's `entry`, from the first on
  std::vector<NodeRef> outside_;  // by the position of its Parameter
  std::unordered_map<const Node*, Id> ids_of_outside_;
  std::unordered_map<Id, std::string> refusals_;
  std::vector<OpaqueCall> opaque_calls_;
  std::vector<Id> scratch_;
};

}  // namespace steep::detail
