// Turns a part of the graph into a body: a trace that sees nothing but its Parameters.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/ir/program.hpp"
#include "lib/trace/node.hpp"

namespace steep::detail {

struct Captured {
  Trace body;
  /// What the body reads from around it. Their Parameters follow those that were given.
  std::vector<Value> operands;
};

/// The body has the nodes below `outputs` that are `inside`, and any constants and positions that those read.
Captured capture(std::span<const Value> parameters, std::span<const Value> outputs,
                 const std::function<bool(const Node&)>& inside);

}  // namespace steep::detail
