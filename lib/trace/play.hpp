// Turns a body back into nodes of the graph, which is the inverse of lib/trace/capture.hpp.
#pragma once

#include <span>
#include <vector>

#include "lib/trace/capture.hpp"

namespace steep::detail {

/// Records a body once more, with other arrays for its first Parameters, and gives its outputs. The body must be as it
/// was recorded: with no Input, Counter or Table of its own.
std::vector<Value> play(const Captured&, std::vector<Value> arguments);

}  // namespace steep::detail
