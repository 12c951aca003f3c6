// Describes what an evaluation would do, and runs nothing.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <steep/runtime.hpp>

#include "core/ir/loops.hpp"
#include "core/passes/passes.hpp"
#include "core/support/text.hpp"
#include "jit/engine/engine.hpp"
#include "lib/runtime/evaluate.hpp"
#include "lib/runtime/schedule.hpp"

namespace steep::detail {
namespace {

std::string broken_promises(const Program& program, const Decision& decision) {
  std::vector<std::string> causes;
  program.each_operation([&](const Operation& op) {
    const Traits traits = op.traits();
    if (traits.exactness == Exactness::Fast) causes.emplace_back("Math::Fast");
    if (traits.exactness == Exactness::Users) causes.push_back(fmt::format("your function {}", traits.name));
  });
  drop_repeats(causes);
  if (decision.jit && !decision.jit->device().facts().keeps_denormals)
    causes.emplace_back("a device that flushes denormals");
  if (decision.jit && !decision.jit->device().facts().rounds_f32_exactly)
    causes.emplace_back("a device that does not round division and sqrt correctly");
  return fmt::format("{}", fmt::join(causes, ", "));
}

}  // namespace

std::string explain(std::initializer_list<AnyHandle> arrays) { return explain(nodes_of_parts(arrays)); }

std::string explain(std::span<Node* const> roots) {
  require_readable(roots);
  Job job = make_job(roots, Purpose::Explain);
  if (job.outputs.empty()) return "engine: none\nreason: everything is computed already\n";
  const Decision decision = schedule(job, Purpose::Explain);
  const std::string causes = broken_promises(job.trace.program, decision);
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
