// Adds nodes to the graph. No node's meaning changes afterwards.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

#include "core/ir/program.hpp"
#include "lib/trace/node.hpp"
#include "lib/trace/rewriting.hpp"

namespace steep::detail {

/// An empty result is stored at once. A user's rule may put another array in the place of the new node.
Value record(const Operation&, const Shape&, std::span<const Value* const> operands, Writer = Writer::Library);
inline Value record(const Operation& op, const Shape& shape, std::initializer_list<const Value*> operands = {}) {
  return record(op, shape, std::span(operands.begin(), operands.size()));
}
Value record(const Operation&, const Shape&, std::span<const Value> operands);
/// Gives each of its results.
std::vector<Value> record_with_body(const Operation&, std::span<const Value> operands, Trace body);

Value record_constant(Number, const Shape& = {});
/// An array that already has its elements. It carries the faults of `computed_from`.
Value record_stored(Type, const Shape&, std::shared_ptr<Storage>, std::span<const Value* const> computed_from = {});

/// Stands for a value that a loop's body gets anew in each pass, or once the body is complete.
Value record_parameter(std::uint64_t scope, Type, const Shape&);
/// `passes` is 0 if they are not known.
Value record_counter(std::uint64_t scope, std::uint64_t passes);

/// For a result that stands for a computation on `source` without reading it, and so owes its IndexError.
Value with_faults_of(const Value&, const Value& source);

/// The source of a transpose that has not been stored.
std::optional<Value> untransposed(const Value&);

/// Lets an evaluation of `result` compute all the others that were given with the same `source` and are still alive.
void compute_with_siblings(const Value& result, const Value& source);

}  // namespace steep::detail
