// What a CL object has collected, and the steps that turn it into a launch.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <steep/inline_kernel.hpp>
#include <string>
#include <variant>
#include <vector>

#include "lib/inline/parameters.hpp"
#include "lib/inline/source.hpp"

namespace steep::detail {

struct ArrayArgument {
  Value value;      ///< as it was when given
  Value* variable;  ///< null for a const array or a temporary; after matching, for all that is not written
  bool promised_read_only;

  const Value& array() const { return variable != nullptr ? *variable : value; }
};
struct LocalArgument {
  std::size_t elements, element_size;
  std::optional<Type> type;
};
using StructArgument = std::vector<std::byte>;
using CallArgument = std::variant<ArrayArgument, LocalArgument, Number, StructArgument>;

struct KernelCall {
  std::string source, kernel_name;
  Site site = Site();
  std::weak_ptr<void> statement;  ///< expires at the end of the statement that began the call
  Definitions definitions;
  std::vector<CallArgument> arguments;
  /// A kernel sees a complex variable as a real one of twice the width, which stands in for it among the arguments.
  std::map<Complex*, Value> stand_ins;
  std::optional<std::array<std::size_t, 3>> global, local;
  bool chai_rules = false;
  bool made = false;
  int exceptions_at_start = 0;
};

/// Throws ArgumentError, naming the parameter, unless each argument suits its own. Numbers are converted,
/// to a StructArgument of the parameter's bytes, and Chai's integer lengths to LocalArguments.
void match_arguments(KernelCall&, const std::vector<Parameter>&, const jit::Kernel&, const jit::DeviceFacts&);

/// Fills in the work sizes that the call leaves out, and checks them. A global size may be 0.
jit::Grid grid_of(const KernelCall&, const std::vector<Parameter>&, const jit::Kernel&, const jit::DeviceFacts&);

}  // namespace steep::detail
