// What the language's operations use to build on each other.
#pragma once

#include <steep/detail/value.hpp>
#include <string_view>
#include <vector>

#include "ir/operation.hpp"
#include "trace/record.hpp"

namespace steep::detail {

/// Like apply, but exact under any Math, for steps whose rounding a result relies on.
Value apply_exact(const Function&, Type, std::initializer_list<Operand>);

/// An exact function of the table, on the type of its last array operand.
template <class... Operands>
Value exactly(std::string_view function, const Operands&... operands) {
  Type type{};
  for (const Operand& operand : {Operand(operands)...}) type = operand.array != nullptr ? operand.array->type() : type;
  return apply_exact(find_function(function), type, {Operand(operands)...});
}

/// For a result that needs no element of two operands, but still owes their IndexErrors.
inline Value with_faults_of(const Value& value, const Value& a, const Value& b) {
  return with_faults_of(with_faults_of(value, a), b);
}

/// Throws ArgumentError if an integer does not fit an integer type.
Number convert_number(std::string_view operation, Number, Type);

/// The results for each `block` elements of a vector, and for any that are left. A block is a whole number of chunks.
std::vector<Value> reduce_blocks(Reducer, const Value&, std::size_t block);

/// Over neighbouring axes. `result` has the remaining elements in their order, in any shape.
Value reduce(Reducer, const Value&, AxisSet, const Shape& result);

}  // namespace steep::detail
