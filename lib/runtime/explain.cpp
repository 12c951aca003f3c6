// Describes what an evaluation would do, and runs nothing.
#include <fmt/format.h>

#include <steep/runtime.hpp>

#include "core/ir/loops.hpp"
#include "core/passes/passes.hpp"
#include "jit/engine/engine.hpp"
#include "lib/runtime/evaluate.hpp"
#include "lib/runtime/schedule.hpp"

namespace steep::detail {

std::string explain(std::initializer_list<AnyHandle> arrays) { return explain(nodes_of_parts(arrays)); }

std::string explain(std::span<Node* const> roots) {
  require_readable(roots);
  Job job = make_job(roots, Purpose::Explain);
  if (job.outputs.empty()) return "engine: none\nreason: everything is computed already\n";
  const Decision decision = schedule(job, Purpose::Explain);
  const std::string causes = causes_of_other_bits(job.trace.program, decision.jit.get());
  std::string text =
      fmt::format("engine: {}\nreason: {}\nbits: {}\n",
                  decision.jit ? "jit on " + decision.jit->device().facts().name : "interpreter", decision.reason,
                  causes.empty() ? "the same on every engine" : "may differ between engines, because of " + causes);
  for (const std::string& rewrite : job.rewrites) text += rewrite + '\n';
  for (const std::string& note : job.notes) text += note + '\n';
  for (const std::string& reason : reasons_for_replay(job.trace.program)) text += fmt::format("note: {}\n", reason);
  if (decision.jit) return text + decision.jit->explain(std::move(job.trace));
  return text + "program:\n" + to_string(passes::prepare_for_interpreter(std::move(job.trace)));
}

}  // namespace steep::detail
