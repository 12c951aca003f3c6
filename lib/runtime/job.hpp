// The work of one evaluation: a lowered trace, with the arrays that it reads and the nodes that get its results.
#pragma once

#include <optional>

#include "lib/trace/linearize.hpp"

namespace steep::detail {

struct Job {
  Trace trace;  ///< its Inputs come first, in order
  std::vector<std::shared_ptr<Storage>> inputs;
  std::vector<NodeRef> outputs;  ///< none if everything asked for is stored already
  /// For the first outputs, the code of each one's fault, or null. A code that is not known yet is a later output.
  std::vector<NodeRef> faults;
  std::vector<LentNode> lent;              ///< the inputs that it may write over
  std::vector<NodeRef> prerequisites;      ///< see Linearized
  std::vector<std::string> notes = {};     ///< what its gradients keep, and what that costs
  std::vector<std::string> rewrites = {};  ///< the users' rules that have applied

  /// The positions of those among the inputs.
  std::vector<std::size_t> lent_inputs() const;
  /// Of its inputs and outputs.
  std::size_t bytes_of_arrays() const;
  /// In reverse mode, each of which leaves a note.
  bool has_gradient() const { return !notes.empty(); }
  /// Among the outputs.
  std::optional<std::size_t> position_of(const Node*) const;
  Node* fault_of(std::size_t output) const { return output < faults.size() ? faults[output].get() : nullptr; }
};

/// Its gradients take the memory at hand over `thrift`.
Job make_job(std::span<Node* const> roots, Purpose, std::size_t thrift = 1);
/// For a job that an attempt has used up, without writing over an input.
void make_again(Job&, std::span<Node* const> roots, std::size_t thrift = 1);

}  // namespace steep::detail
