// Computes nodes: at a read, at eval(), and when an assignment finds a trace too heavy.
#pragma once

#include <span>
#include <steep/detail/complex_value.hpp>
#include <vector>

#include "lib/trace/node.hpp"

namespace steep::detail {

/// Where the roots' elements go next.
enum class Destination { Unknown, Host, OwnKernel };

std::vector<Node*> nodes_of(std::span<const Value* const>);
std::vector<Node*> nodes_of_parts(std::span<const AnyHandle>);
/// Throws ArgumentError inside the body of a loop, and for a value that has escaped from one.
void require_readable(std::span<Node* const> roots);

/// Waits for the device only if the destination is the host. If it throws, every node still has its value.
/// If it has to wait, it first queues the work for the nodes in `meanwhile`.
void evaluate(std::span<Node* const> roots, Site, Destination = Destination::Unknown,
              std::span<Node* const> meanwhile = {});

/// What `evaluate` would do, as text.
std::string explain(std::span<Node* const> roots);

/// Why an assignment should look into evaluating a trace, if at all.
enum class FlushCause { None, Depth, PinnedMemory };
FlushCause cause_to_flush(const Node&);
/// Whether an evaluation could store the node now.
bool is_pending_variable(const Node&);
/// For a node that a variable has just been given. It may evaluate it; see assign().
void note_variable(Node&);

/// Throws the IndexError that an evaluated array carries, if it has one.
void check_fault(const Node&);

}  // namespace steep::detail
