// The library's untyped entry points for <steep/extend.hpp>.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <steep/detail/value.hpp>
#include <string>
#include <vector>

namespace steep::detail {

/// Applies a user's function to `count` elements.
using HostForm = std::function<void(void* result, const void* const* operands, std::size_t count)>;
using ArrayFunction = std::function<Value(std::span<const Value> operands)>;

struct FunctionDefinition {
  std::string name, opencl;
  Site site;
  Type result;
  std::vector<Type> operands;
  HostForm host;
  std::string host_identity;  ///< the same only for host forms that are sure to be equal, and empty if it is not known
};

/// Gives the function's number.
std::uint32_t define(FunctionDefinition);
/// There is a slope for each operand, or none.
Value call_defined(std::uint32_t function, std::span<const Value> operands, std::span<const ArrayFunction> slopes);

/// Gives one array for each operand, or one for each that has real numbers.
using UserPullback =
    std::function<std::vector<Value>(const Value& weights, const Value& result, std::span<const Value> operands)>;
/// Whether this thread is in the function of a derivative.
bool is_differentiating();
Value call_with_pullback(const ArrayFunction&, const UserPullback&, std::span<const Value> operands);

struct RuleDefinition {
  ArrayFunction from, to;
  std::vector<Type> operands;
  Type from_type, to_type;
  Site site;
};

class Rule;
/// This thread follows the rule for as long as the result lives.
std::shared_ptr<const Rule> use_rule(RuleDefinition);

}  // namespace steep::detail
