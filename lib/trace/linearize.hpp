// Turns the unevaluated graph below some nodes into a Trace, and chooses which results to keep.
#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/ir/program.hpp"
#include "lib/trace/loans.hpp"

namespace steep::detail {

struct Linearized {
  /// Its Inputs come first. Its outputs are those below, and then the fault of each one that checks indices.
  Trace trace;
  std::vector<std::shared_ptr<Storage>> inputs;
  std::vector<NodeRef> outputs;                      ///< none if everything asked for is stored already
  std::vector<std::pair<Id, NodeRef>> known_faults;  ///< the inputs that are codes of faults
  std::vector<LentNode> lent;                        ///< the inputs that the evaluation may write over
  /// To be evaluated before the roots. If there are any, there is no trace.
  std::vector<NodeRef> prerequisites;
};

/// Only a Run counts as a use of the nodes, and is lent arrays.
enum class Purpose { Run, Retry, Explain };

Linearized linearize(std::span<Node* const> roots, Purpose);

/// The bytes of stored arrays below a node that no user holds.
std::size_t orphaned_bytes(Node&);

}  // namespace steep::detail
