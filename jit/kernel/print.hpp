// Turns a kernel into OpenCL C. No other part of the JIT writes a generated kernel's text.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "jit/kernel/code.hpp"

namespace steep::detail::jit {

struct Parameter {
  /// What a kernel does with a pointer. Only Shared memory may be reached in other ways too.
  enum class Use : std::uint8_t { Read, Written, Shared };
  Value name;
  Use use = Use::Read;
};

/// The text names helpers, which with_prelude adds. On a CPU, each work-group must have one work item.
/// The kernel takes the pointers, and then one struct of all the numbers; see jit/engine/launch.hpp.
std::string print_kernel(std::string_view name, std::span<const Parameter>, const Code&);
/// The statements alone.
std::string print_body(const Code&);
std::string print_value(const Value&, const Target&);

}  // namespace steep::detail::jit
