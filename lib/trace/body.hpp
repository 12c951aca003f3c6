// The bodies of parallel_for, for_range and while_loop that this thread is recording.
//
// A node that depends on a loop's pass has that loop's scope, and may only work element by element. A variable that is
// assigned in a body holds an Alias: a node that operations see through, so that nothing but variables refers to it.
// When the body ends, an Alias that is still held shows a variable from outside, and can be given another value.
#pragma once

#include <optional>
#include <steep/error.hpp>
#include <string_view>
#include <vector>

#include "lib/trace/node.hpp"

namespace steep::detail {

/// Work that cannot stand in a kernel's loop. A for_range with host bounds catches it, and loops on the host.
struct LeavesKernel : ArgumentError {
  using ArgumentError::ArgumentError;
};

class Body {
 public:
  /// An index into the writes of the enclosing parallel_for.
  using Writes = std::optional<std::size_t>;

  /// With `is_loop`, it has a scope of its own.
  Body(std::string_view name, bool is_loop);
  Body(const Body&) = delete;
  Body& operator=(const Body&) = delete;
  /// Variables that were not handed on get back the values that they had before it.
  ~Body();

  static Body* current() { return current_; }
  /// Checks that a new node, which has a scope, may stand in its loop.
  static void admit(Node&);
  /// Throws if a node belongs to a loop that has ended.
  static void require_open(const Node&);

  std::string_view name() const { return name_; }

  /// What a variable holds once it is assigned `next`, with some elements written.
  Value alias(const Value& variable, const Value& next, Writes);
  static Writes writes_of(const Value&);
  /// The variables from outside that were assigned.
  std::vector<Value> assigned() const;
  /// Gives one of those its value for after the body.
  void hand_on(const Value& alias, Value result);

  /// Adds one of a loop's own nodes, such as a Carry.
  Value record(const Operation&, const Shape&, std::initializer_list<const Value*> operands);
  /// Ends a loop's nodes. The outermost one's then come together in a trace, after all that they read.
  void end_loop();
  /// Adds an Exit, which belongs to whatever encloses the loop.
  Value record_exit(const Value& carry, const Value& end);

 private:
  struct Assignment {
    NodeRef alias;
    Value before;
    Writes writes;
    Body* owner;
  };
  Assignment* assignment_of(const Value&);
  std::uint64_t outer_scope() const { return outer_ != nullptr ? outer_->scope_ : 0; }

  static inline thread_local constinit Body* current_ = nullptr;
  std::string_view name_;
  Body* outer_;
  Body* outermost_;
  std::uint64_t scope_;
  std::vector<std::size_t> own_;         // its assignments
  std::vector<Assignment> assignments_;  // of all bodies, in the outermost
  std::vector<NodeRef> nodes_;           // with a scope, in the outermost loop
  Body* outermost_loop_;
};

/// What an Alias stands for, or else the node itself.
inline Node& seen_through(Node& node) { return node.op.kind == Kind::Alias ? *node.in[0] : node; }
inline Value seen_through(const Value& value) {
  return value.node().op.kind == Kind::Alias ? handle_of(*value.node().in[0]) : value;
}

}  // namespace steep::detail
