// Takes nodes through linearisation, the scheduler and an engine, and stores the results in them.
#include "lib/runtime/evaluate.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/ir/fault.hpp"
#include "core/ir/loops.hpp"
#include "core/support/log.hpp"
#include "core/support/profile.hpp"
#include "lib/runtime/run.hpp"
#include "lib/runtime/stand_in.hpp"
#include "lib/runtime/storage.hpp"
#include "lib/trace/body.hpp"

namespace steep::detail {

std::vector<Node*> nodes_of(std::span<const Value* const> arrays) {
  std::vector<Node*> nodes(arrays.size());
  std::ranges::transform(arrays, nodes.begin(), [](const Value* array) { return &array->node(); });
  return nodes;
}

std::vector<Node*> nodes_of_parts(std::span<const AnyHandle> arrays) {
  std::vector<Node*> nodes;
  nodes.reserve(arrays.size());
  for (const AnyHandle& array : arrays) {
    nodes.push_back(&array.re->node());
    if (array.im != nullptr) nodes.push_back(&array.im->node());
  }
  return nodes;
}

void require_readable(std::span<Node* const> roots) {
  if (const Body* const body = Body::recording()) {
    throw ArgumentError(fmt::format(
        "{}: its body is only recorded, so nothing can be read, evaluated or passed to an inline kernel there; do that "
        "before or after it, and choose with cond",
        body->name()));
  }
  for (const Node* root : roots) Body::require_open(*root);
}

void evaluate(std::span<Node* const> roots, Site site, Destination destination, std::span<Node* const> meanwhile) {
  require_readable(roots);
  const auto is_done = [](const Node* node) {
    return node->is_stored() && (node->fault == nullptr || node->fault->is_stored());
  };
  if (std::ranges::all_of(roots, is_done)) return;
  const profile::Blame blame(site);
  const profile::Span span(profile::Category::Evaluate, "evaluate");
  Job job = make_job(roots, Purpose::Run);
  for (; !job.prerequisites.empty(); job = make_job(roots, Purpose::Run)) {
    std::vector<Node*> nodes(job.prerequisites.size());
    std::ranges::transform(job.prerequisites, nodes.begin(), &NodeRef::get);
    evaluate(nodes, site);
  }
  if (job.outputs.empty()) return;
  const Decision decision = schedule(job, Purpose::Run, destination == Destination::OwnKernel);
  if (logs(Topic::Schedule)) {
    log(Topic::Schedule, "{}{}: {} operations go to the {}, because {}", site.file,
        site.line == 0 ? "" : fmt::format(":{}", site.line), job.trace.program.size(),
        decision.jit ? "JIT" : "interpreter", decision.reason);
    for (const std::string& rewrite : job.rewrites) log(Topic::Schedule, "{}", rewrite);
    for (const std::string& note : job.notes) log(Topic::Schedule, "{}", note);
    for (const std::string& reason : reasons_for_replay(job.trace.program)) log(Topic::Schedule, "{}", reason);
  }
  Results results = run_job(decision, job, roots, destination);
  for (const auto& input : job.inputs) input->used.store(true, std::memory_order_relaxed);
  const std::uint64_t last_stand_in = last_stand_in_of(job);
  for (const auto& array : results.arrays) array->last_stand_in = std::max(array->last_stand_in, last_stand_in);
  // Backwards, so that the code of a fault is there before its array.
  for (std::size_t k = results.arrays.size(); k-- > 0;)
    set_storage(*job.outputs[k], std::move(results.arrays[k]), job.fault_of(k));
  if (results.has_overwritten_input) {
    for (const LentNode& input : job.lent) input->lent = Lent::ForGood;
  }
  if (results.failure) std::rethrow_exception(results.failure);
  if (!results.download) return;
  // The host tidies up while the device works.
  job = {};
  evaluate(meanwhile, site);
  roots[0]->storage->keep_host_copy(results.download->finish(results.read));
}

void check_fault(const Node& node) {
  if (node.fault == nullptr) return;
  FaultCode code{};
  std::memcpy(&code.bits, node.fault->storage->on_host().get(), sizeof code.bits);
  if (code.bits != 0) throw_fault(code);
}

void eval(std::initializer_list<AnyHandle> arrays, Site site) { evaluate(nodes_of_parts(arrays), site); }
void eval_all(const std::vector<const Value*>& arrays, Site site) { evaluate(nodes_of(arrays), site); }

void fetch(const Value& array, std::initializer_list<const Value*> meanwhile, Site site) {
  evaluate(std::array{&array.node()}, site, Destination::Host, nodes_of(meanwhile));
}

}  // namespace steep::detail
