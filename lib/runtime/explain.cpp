// Describes what an evaluation would do, and runs nothing.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/ir/loops.hpp"
#include "core/passes/passes.hpp"
#include "jit/engine/engine.hpp"
#include "lib/runtime/evaluate.hpp"
#include "lib/runtime/schedule.hpp"

namespace steep::detail {
namespace {

std::string broken_promises(const Program& program, const Decision& decision) {
  std::vector<std::string> causes;
  bool is_fast = false;
  program.each_operation([&](const Operation& op) { is_fast |= op.traits().exactness == Exactness::Fast; });
  if (is_fast) causes.emplace_back("Math::Fast");
  if (decision.jit && !decision.jit->device().facts().keeps_denormals)
    causes.emplace_back("a device that flushes denormals");
  if (decision.jit && !decision.jit->device().facts().rounds_f32_exactly)
    causes.emplace_back("a device that does not round division and sqrt correctly");
  return fmt::format("{}", fmt::join(causes, ", "));
}

}  // namespace

std::string explain(std::initializer_list<AnyHandle> arrays) {
  require_readable(nodes_of_parts(arrays));
  Job job = make_job(nodes_of_parts(arrays), Purpose::Explain);
  if (job.outputs.empty()) return "engine: none\nreason: everything is computed already\n";
  const Decision decision = schedule(job, Purpose::Explain);
  const std::string causes = broken_promises(job.trace.program, decision);
  std::string text =
      fmt::format("engine: {}\nreason: {}\nbits: {}\n",
                  decision.jit ? "jit on " + decision.jit->device().facts().name : "interpreter", decision.reason,
                  causes.empty() ? "the same on every engine" : "may differ between engines, because of " + causes);
  for (const std::string& note : job.notes) text += note + '\n';
  for (const std::string& reason : reasons_for_replay(job.trace.program)) text += fmt::format("note: {}\n", reason);
  if (decision.jit) return text + decision.jit->explain(std::move(job.trace));
  return text + "program:\n" + to_string(passes::prepare_for_interpreter(std::move(job.trace)));
}

}  // namespace steep::detail
