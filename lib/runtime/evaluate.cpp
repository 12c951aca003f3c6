// Hands a trace to an engine: at a read, at eval(), and when an assignment finds a trace too heavy.
#include "runtime/evaluate.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/placement.hpp"
#include "runtime/schedule.hpp"
#include "runtime/storage.hpp"
#include "support/log.hpp"
#include "support/profile.hpp"
#include "trace/body.hpp"
#include "trace/fault.hpp"
#include "trace/variables.hpp"

namespace steep::detail {
namespace {

// A host loop of 100,000 steps still rolls into one kernel.
constexpr std::uint32_t kDeepestTrace = 1 << 19;
constexpr std::size_t kMostPinnedBytes = std::size_t{256} << 20;

/// Until a result has reached the host, a lost device takes it along. So if the job could run again without the device,
/// its nodes must keep their operands for that long.
void await_if_repeatable(const Job& job, Results& results, const Node& read) {
  if (!std::ranges::all_of(job.inputs, &Storage::is_on_host)) return;
  for (std::size_t k = 0; k < job.outputs.size(); ++k) {
    if (job.outputs[k].get() == &read && results.download)
      results.arrays[k]->keep_host_copy(std::exchange(results.download, nullptr)->finish(results.read));
    if (job.outputs[k].get() == &read || job.outputs[k].get() == read.fault) results.arrays[k]->await();
  }
}

/// May replace the job, if an attempt has used up its trace.
Results run_with_jit(jit::Engine& engine, Job& job, std::span<Node* const> roots, Destination destination) {
  auto sharing = engine.share();
  if (!stays_on_host(engine.device(), job)) {
    try {
      Results results = run_on_device(engine, job, destination == Destination::Host ? roots[0] : nullptr);
      if (destination == Destination::Host) await_if_repeatable(job, results, *roots[0]);
      return results;
    } catch (const OutOfMemory& error) {
      log(Topic::Schedule, "{}; trying tiles", error.what());
      job = linearize(roots, Purpose::Explain);
    }
  }
  try {
    return run_from_host(engine, job);
  } catch (const OutOfMemory& error) {
    log(Topic::Schedule, "{}; trying again, with no other thread's work on the device", error.what());
  }
  sharing.unlock();
  const auto alone = engine.reserve();
  return run_from_host(engine, job);
}

/// The interpreter takes over what the JIT was only preferred for, and then turns out to be unable to run.
Results run(const Decision& decision, Job& job, std::span<Node* const> roots, Destination destination) {
  if (!decision.jit) return interpret(job);
  try {
    return run_with_jit(*decision.jit, job, roots, destination);
  } catch (const Error& error) {
    const bool lost = decision.jit->device().check_lost();
    if (decision.insisted || (!lost && dynamic_cast<const jit::TooManyArrays*>(&error) == nullptr)) throw;
    if (lost) warn(fmt::format("{}; the device is lost", error.what()));
    log(Topic::Schedule, "the interpreter takes over, because {}", error.what());
  }
  job = linearize(roots, Purpose::Explain);
  return interpret(job);
}

std::vector<Node*> nodes_of(std::span<const Value* const> arrays) {
  std::vector<Node*> nodes(arrays.size());
  std::ranges::transform(arrays, nodes.begin(), [](const Value* array) { return &array->node(); });
  return nodes;
}

void require_readable(std::span<Node* const> roots) {
  if (const Body* const body = Body::current()) {
    throw ArgumentError(fmt::format(
        "{}: its body is only recorded, so nothing can be read, evaluated or passed to an inline kernel there; do that "
        "before or after it, and choose with cond",
        body->name()));
  }
  for (const Node* root : roots) Body::require_open(*root);
}

std::string broken_promises(const Program& program, const Decision& decision) {
  std::vector<std::string> causes;
  const auto add = [&](std::string_view cause) {
    if (std::ranges::count(causes, cause) == 0) causes.emplace_back(cause);
  };
  for (const Instruction& instruction : program.code) {
    if (!is_exact(instruction.op)) add(instruction.op.fast ? "Math::Fast" : name_of(instruction.op));
  }
  if (decision.jit && !decision.jit->device().facts().keeps_denormals) add("a device that flushes denormals");
  if (decision.jit && !decision.jit->device().facts().rounds_f32_exactly)
    add("a device that does not round division and sqrt correctly");
  std::string text;
  for (const std::string& cause : causes) text += (text.empty() ? "" : ", ") + cause;
  return text;
}

}  // namespace

void evaluate(std::span<Node* const> roots, Site site, Destination destination) {
  require_readable(roots);
  const auto is_done = [](const Node* node) {
    return node->is_stored() && (node->fault == nullptr || node->fault->is_stored());
  };
  if (std::ranges::all_of(roots, is_done)) return;
  const profile::Blame blame(site);
  const profile::Span span(profile::Category::Evaluate, "evaluate");
  Job job = linearize(roots, Purpose::Run);
  if (job.outputs.empty()) return;
  const Decision decision = schedule(job, Purpose::Run, destination == Destination::OwnKernel);
  if (logs(Topic::Schedule)) {
    log(Topic::Schedule, "{}{}: {} operations go to the {}, because {}", site.file,
        site.line == 0 ? "" : fmt::format(":{}", site.line), job.trace.program.size(),
        decision.jit ? "JIT" : "interpreter", decision.reason);
  }
  Results results = run(decision, job, roots, destination);
  for (const auto& input : job.inputs) input->used.store(true, std::memory_order_relaxed);
  for (std::size_t k = 0; k < results.arrays.size(); ++k) set_storage(*job.outputs[k], std::move(results.arrays[k]));
  if (!results.download) return;
  // The host tidies up while the device works.
  job = {};
  roots[0]->storage->keep_host_copy(results.download->finish(results.read));
}

void check_fault(const Node& node) {
  if (node.fault == nullptr) return;
  FaultCode code{};
  std::memcpy(&code.bits, node.fault->storage->on_host().get(), sizeof code.bits);
  if (code.bits != 0) throw_fault(code);
}

void eval(std::initializer_list<const Value*> arrays, Site site) { eval_all(arrays, site); }
void eval_all(std::span<const Value* const> arrays, Site site) { evaluate(nodes_of(arrays), site); }

void assign(Value& variable, Value next) {
  if (Body* const body = Body::current()) {
    variable = body->alias(variable, next, Body::writes_of(next));
    return;
  }
  variable = std::move(next);
  note_variable(variable.node());
}

void note_variable(Node& node) {
  if (node.is_stored() || node.op.arity == 0 || node.scope != 0) return;
  note_assigned(node);

  Burden& burden = node.burden;
  const bool deep = burden.depth.load(std::memory_order_relaxed) > kDeepestTrace;
  if (!deep && burden.pinned_bytes.load(std::memory_order_relaxed) <= kMostPinnedBytes) return;
  if (!deep) {
    // Arrays that the user still holds would be in memory anyway, and a larger result would not help.
    const std::size_t freed = orphaned_bytes(node);
    const bool helps = freed > kMostPinnedBytes / 2 && freed >= 2 * node.bytes();
    burden.pinned_bytes = freed > kMostPinnedBytes / 2 ? 0 : freed;
    if (!helps) return;
  }
  evaluate(std::array{&node}, Site(deep ? "a trace that grew too long" : "a trace that pinned too much memory", 0));
  // The memory is free only once the device has read it.
  if (!deep) finish();
}

std::string explain(std::initializer_list<const Value*> arrays) {
  require_readable(nodes_of(arrays));
  Job job = linearize(nodes_of(arrays), Purpose::Explain);
  if (job.outputs.empty()) return "engine: none\nreason: everything is computed already\n";
  const Decision decision = schedule(job, Purpose::Explain);
  const std::string causes = broken_promises(job.trace.program, decision);
  const std::string text =
      fmt::format("engine: {}\nreason: {}\nbits: {}\n",
                  decision.jit ? "jit on " + decision.jit->device().facts().name : "interpreter", decision.reason,
                  causes.empty() ? "the same on every engine" : "may differ between engines, because of " + causes);
  if (decision.jit) return text + decision.jit->explain(std::move(job.trace), job.inputs.size());
  return text + "program:\n" + to_string(job.trace);
}

}  // namespace steep::detail
