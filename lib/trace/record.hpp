// Adds nodes to the graph.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>

#include "lib/trace/node.hpp"

namespace steep::detail {

/// Sees each operation that this thread records.
class Observer {
 public:
  virtual void recorded(const Value& result, const Operation&, std::span<const Value* const> operands) = 0;
  static inline thread_local constinit Observer* current = nullptr;

 protected:
  ~Observer() = default;
};

/// Sets the observer, or none, until the end of the scope.
class Watching {
 public:
  explicit Watching(Observer* observer) : before_(std::exchange(Observer::current, observer)) {}
  Watching(const Watching&) = delete;
  Watching& operator=(const Watching&) = delete;
  ~Watching() { Observer::current = before_; }

 private:
  Observer* before_;
};

/// Sets the operation's arity. The result carries its operands' faults. An empty one is stored at once.
Value record(Operation, const Shape&, std::span<const Value* const> operands);
inline Value record(const Operation& op, const Shape& shape, std::initializer_list<const Value*> operands = {}) {
  return record(op, shape, std::span(operands.begin(), operands.size()));
}
/// One of a loop's own nodes, whose scope does not follow from its operands.
Value record_in_scope(std::uint64_t scope, const Operation&, const Shape&,
                      std::initializer_list<const Value*> operands);
/// Makes an Alias an ordinary node.
void release_alias(Node&);

Value record_constant(Number, const Shape& = {});
/// An array that already has its elements. It carries the faults of `computed_from`.
Value record_stored(Type, const Shape&, std::shared_ptr<Storage>, std::span<const Value* const> computed_from = {});

/// The same elements, with a fault if any of `codes` is not 0. See lib/trace/fault.hpp.
Value with_fault(const Value&, const Value& codes);
/// For a result that stands for a computation on `source` without reading it.
Value with_faults_of(const Value&, const Value& source);

/// The source of a transpose that has not been stored.
std::optional<Value> untransposed(const Value&);

}  // namespace steep::detail
