// Gives each output an instruction of its own, and so memory of its own. An inline kernel may later write to one array
// in place, which no other may see.
//
//     %0 = input, output                   %0 = input
//     %1 = exp %0, output, output   ->     %1 = exp %0, output
//                                          %2 = copy %0, output
//                                          %3 = copy %1, output
#include "core/ir/primitives.hpp"
#include "core/passes/passes.hpp"

namespace steep::detail::passes {

std::optional<Trace> separate_outputs(const Trace& trace) {
  const Program& program = trace.program;
  std::optional<Trace> separated;
  std::vector<bool> is_taken(program.size());
  for (std::size_t k = 0; k < program.outputs.size(); ++k) {
    const Id output = program.outputs[k];
    if (is_taken[output] || program[output].op.is<prim::Input>()) {
      if (!separated) separated = trace;
      separated->program.outputs[k] = append_copy(*separated, output);
    }
    is_taken[output] = true;
  }
  return separated;
}

}  // namespace steep::detail::passes
