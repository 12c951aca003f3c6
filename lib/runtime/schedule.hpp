// Chooses the engine for a trace, from the trace and the program's own history, and never from a clock or a cache.
// Those matter only to whether the interpreter stands in for the JIT; see stand_in.hpp.
#pragma once

#include <string>
#include <string_view>

#include "lib/runtime/context.hpp"
#include "lib/runtime/job.hpp"

namespace steep::detail {

struct Decision {
  JitPtr jit;  ///< null for the interpreter
  std::string_view reason;
  bool insisted = false;  ///< the interpreter may not take over
};

/// `feeds_own_kernel` says that the results go straight to the user's OpenCL code.
Decision schedule(const Job&, Purpose, bool feeds_own_kernel = false);

/// Why a Program's bits may differ between the interpreter and a JIT, which may be null. Empty if they cannot.
std::string causes_of_other_bits(const Program&, const jit::Engine*);

/// Says why work that suits the JIT goes to the interpreter, once in a process.
void warn_of_interpreting(std::string_view cause, std::string (*advice)() = nullptr);

}  // namespace steep::detail
