// The interpreter computes them, so they are what a kernel would find. In pass 5 of a loop:
//
//     %1 = counter
//     %2 = multiply %1, 3            ->        %2 = constant 15
//     %3 = slice %0, from %2                   %3 = slice %0, from %2
#include "lib/tiles/known.hpp"

#include <algorithm>

#include "core/ir/rewriter.hpp"
#include "core/passes/passes.hpp"
#include "interp/interpreter.hpp"

namespace steep::detail::tiles {
namespace {

std::vector<Id> find_known_integers(const Trace& trace) {
  std::vector<bool> is_known(trace.program.size());
  std::vector<Id> known;
  for (Id id = 0; id < trace.program.size(); ++id) {
    const InstructionView at{trace, id};
    const bool is_plain = at.op().is<prim::Input>() || at.op().role() == Role::Map;
    is_known[id] = is_plain && at.size() == 1 && !is_real(at.type()) &&
                   std::ranges::all_of(trace.program.operands(id), [&](Id operand) { return is_known[operand]; });
    if (is_known[id]) known.push_back(id);
  }
  return known;
}

Number number_in(const HostMemory& memory, Type type) {
  return with_type(type, [&]<class T>(T) { return Number(*static_cast<const T*>(memory.get())); });
}

}  // namespace

Trace with_known_integers(const Trace& trace, std::span<const HostMemory> inputs) {
  const std::vector<Id> known = find_known_integers(trace);
  if (known.empty()) return trace;
  Trace integers = trace;
  integers.program.outputs = known;
  const std::vector<HostMemory> values = interp::run(passes::applied(passes::prune, std::move(integers)), inputs);

  std::size_t next = 0;
  return rewritten(trace, [&](Rewriter& rewriter, Id id) {
    if (next < known.size() && known[next] == id)
      rewriter[id] = rewriter.out().constant(number_in(values[next++], trace.type(id)));
  });
}

}  // namespace steep::detail::tiles
