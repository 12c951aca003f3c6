// Writes a changed copy of a trace. Passes are made of these.
#pragma once

#include <map>
#include <vector>

#include "core/ir/loops.hpp"

namespace steep::detail {

/// Copies instructions into a builder, and remembers what stands for each of them there.
class Rewriter {
 public:
  Rewriter(const Trace& source, TraceBuilder& builder)
      : from(source), out_(&builder), ids_(source.program.size(), kNone) {}

  TraceBuilder& out() const { return *out_; }
  /// Goes on in another builder. What stands for earlier instructions is then the caller's to set.
  void write_to(TraceBuilder& builder) { out_ = &builder; }

  /// What stands for an instruction, or kNone.
  Id& operator[](Id id) { return ids_[id]; }
  /// What stands for its operands. It is valid until the next call.
  std::span<const Id> operands(Id);

  /// Copies an instruction, unless something stands for it already.
  Id copy(Id);
  Id copy_with_body(Id, Trace body);
  /// Copies each instruction that nothing stands for yet.
  void copy_rest();
  /// Lets these stand for the Parameters of a body, by their positions.
  void bind_parameters(std::span<const Id>);
  /// Lets these stand for the Results of an instruction with a body, by their indices.
  void bind_results(Id source, std::span<const Id>);

  /// The builder's trace, with the outputs of the original.
  Trace finish();

  const Trace& from;

 private:
  /// Stands for an instruction with a body whose Results have other values. Nothing else reads it.
  static constexpr Id kReplaced = kNone - 1;

  TraceBuilder* out_;
  std::vector<Id> ids_, operands_;
};

/// A trace in which `rewrite(rewriter, id)` has had its turn with each instruction. Those that it leaves are copied.
template <class Rewrite>
Trace rewritten(const Trace& trace, Rewrite rewrite) {
  TraceBuilder out(trace.program.size());
  Rewriter rewriter(trace, out);
  for (Id id = 0; id < trace.program.size(); ++id) {
    rewrite(rewriter, id);
    rewriter.copy(id);
  }
  return rewriter.finish();
}

/// Copies a body into a builder, and gives what stands for its outputs there.
std::vector<Id> inlined(const Trace& body, TraceBuilder&, std::span<const Id> parameters);
/// For each of an instruction's operands, whether its body has a Parameter for it.
std::vector<bool> has_parameters(const Program& body, std::size_t operands);

/// Writes a loop. Carries and other operands may be added at any time while its body is written.
class LoopBuilder {
 public:
  /// `passes` is an instruction of `outer`, or kNone for a loop with a test.
  LoopBuilder(TraceBuilder& outer, Id passes) : outer_(outer), passes_(passes) {}

  /// Adds a carry, and gives its Parameter.
  Id carry(Id first);
  /// Gives the Parameter for a value from before the loop.
  Id capture(Id outer);
  /// `next` is spread to the carry's shape.
  void set_next(Id carry, Id next);
  void set_test(Id mask) { test_ = mask; }
  /// Takes the next values of the first carries, and the test, from what stands for the outputs of another body.
  void take_outputs(Rewriter& other_body);
  /// Adds the loop to the outer trace, with no Result yet. The carries have the order in which they were added.
  Id add_loop();
  /// Adds the loop, and gives a Result for each carry.
  std::vector<Id> finish() { return outer_.add_results(add_loop()); }

  TraceBuilder body;

 private:
  struct Link {
    Id outer, parameter, next = kNone;
  };
  Id add_parameter(Id outer);

  TraceBuilder& outer_;
  Id passes_, test_ = kNone;
  std::vector<Link> carries_, captured_;
  std::map<Id, Id> parameter_of_;
};

/// Writes a changed copy of a loop. It starts with the same carries and operands, to which more can be added.
class LoopRewriter {
 public:
  LoopRewriter(Rewriter& outer, Id loop);
  /// Takes the next values and the test from what stands for the body's outputs, and lets the new Results stand for the
  /// old. Gives the Results of the carries that were added.
  std::vector<Id> finish();

  const Trace body;
  const prim::Loop attributes;
  LoopBuilder builder;
  Rewriter inside;
  std::vector<Id> parameters;  ///< the new ones, by their old positions

 private:
  Rewriter& outer_;
  Id loop_;
};

/// What stands for a loop's number of passes, or kNone if it has a test.
Id passes_of(Rewriter&, Id loop);

}  // namespace steep::detail
