// Turns the unevaluated graph below some nodes into a Trace, and chooses which results to keep.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/ir/program.hpp"
#include "lib/trace/node.hpp"

namespace steep::detail {

struct Job {
  Trace trace;
  std::vector<std::shared_ptr<Storage>> inputs;
  std::vector<NodeRef> outputs;  ///< none if everything asked for is stored already
};

/// Only a Run counts as a use of the nodes.
enum class Purpose { Run, Retry, Explain };

Job linearize(std::span<Node* const> roots, Purpose);

/// The bytes of stored arrays below a node that no user holds.
std::size_t orphaned_bytes(Node&);

}  // namespace steep::detail
