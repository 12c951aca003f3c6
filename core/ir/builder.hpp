// Writes a trace, instruction by instruction.
#pragma once

#include <array>
#include <initializer_list>
#include <map>

#include "core/ir/affine.hpp"
#include "core/ir/attributes.hpp"
#include "core/ir/program.hpp"

namespace steep::detail {

class TraceBuilder {
 public:
  TraceBuilder() = default;
  explicit TraceBuilder(std::size_t expected_size);

  /// `value` is the instruction's binding. The operands may not lie in this trace's own list of them.
  Id add(const Operation&, const Shape&, std::span<const Id> operands = {}, std::uint64_t value = 0);
  Id add(const Operation& op, const Shape& shape, std::initializer_list<Id> operands) {
    return add(op, shape, std::span(operands.begin(), operands.size()));
  }
  /// It works out a loop's Way. The results that are needed must be added next.
  Id add_with_body(Operation, std::span<const Id> operands, Trace body);
  Id add_result(Id source, std::size_t index);
  /// Adds all of them.
  std::vector<Id> add_results(Id source);

  Shape shape(Id id) const { return trace.shape(id); }
  Type type(Id id) const { return trace.type(id); }
  Operation op(Id id) const { return trace.program[id].op; }

  // One method for each primitive that rules and passes write, in compose.cpp. Those that would change nothing give
  // their operand back.

  Id input(Type, const Shape&, std::size_t array);
  Id constant(Number, const Shape& = {});
  /// A number, converted to a type.
  Id constant(Type, Number, const Shape& = {});
  Id iota(Type, Axis, const Shape&);
  Id affine(Type, const AffineForm<Id>&);
  /// An exact function, on the type of its last operand.
  Id call(const Function&, std::initializer_list<Id> operands);
  /// It converts the operands to the types that the function takes.
  Id call(const Function&, Type domain, bool fast, std::span<const Id> operands);
  Id convert(Id, Type);
  Id spread(Id, const Shape&);
  Id reshape(Id, const Shape&);
  Id swap_axes(Id, Axis, Axis);
  Id slice(Id, Axis, std::size_t first, std::size_t count, std::int64_t step = 1);
  Id clamp(Id, Axis, std::int64_t start, std::size_t count);
  /// Along X.
  Id gather(Bounds, Id source, Id index, const Shape&);
  /// `starts` has a position for each axis of `axes`, in order.
  Id update(Combine, Id base, Id values, AxisSet axes, std::span<const std::int64_t> starts, const Shape&);
  Id scatter(Combine, Id base, Id flat, Id values);
  /// Over neighbouring axes, to a result in any shape of the right size.
  Id reduce(Reducer, Id, AxisSet, const Shape& result);
  Id argsort(Id);

  Trace trace;

 private:
  std::uint32_t number_of(const Shape&);

  std::map<std::array<std::size_t, kAxes.size()>, std::uint32_t> later_shapes_;
};

/// Adds a copy of a value to a finished trace.
Id append_copy(Trace&, Id);

}  // namespace steep::detail
