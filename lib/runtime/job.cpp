// Lowers a trace, and matches what is left of its inputs and outputs to nodes.
#include "lib/runtime/job.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/ir/primitives.hpp"
#include "core/passes/passes.hpp"
#include "core/support/registry.hpp"
#include "core/support/text.hpp"
#include "lib/runtime/gradient_memory.hpp"
#include "lib/runtime/storage.hpp"

namespace steep::detail {
namespace {

/// Most codes are an input's, or the same as another output's. Only the others are computed, each into a new node.
void match_faults(Job& job, std::span<const std::pair<Id, NodeRef>> known) {
  Program& program = job.trace.program;
  const std::size_t count = job.outputs.size();
  const std::vector<Id> codes(program.outputs.begin() + static_cast<std::ptrdiff_t>(count), program.outputs.end());
  program.outputs.resize(count);
  job.faults.resize(count);
  std::map<Id, Node*> node_of;
  for (std::size_t k = 0, next = 0; k < count; ++k) {
    if (!job.outputs[k]->checks_indices) continue;
    const Id code = codes[next++];
    if (program[code].op.is<prim::Constant>()) continue;
    Node*& node = node_of[code];
    if (program[code].op.is<prim::Input>()) {
      const auto input = std::ranges::find(known, job.trace.bindings.values[code], &std::pair<Id, NodeRef>::first);
      if (input != known.end()) node = input->second.get();
    }
    if (node == nullptr) {
      const Value fresh(new Node, Type::U64);
      fresh.node().op.type = Type::U64;
      node = job.outputs.emplace_back(ref_of(fresh.node())).get();
      program.outputs.push_back(code);
    }
    job.faults[k] = ref_of(*node);
  }
}

/// Drops the inputs that the trace no longer reads, so that they are neither moved nor weighed.
void drop_unused_inputs(Job& job) {
  Id kept = 0;
  for (; kept < job.trace.program.size() && job.trace.program[kept].op.is<prim::Input>(); ++kept) {
    std::uint64_t& position = job.trace.bindings.values[kept];
    job.inputs[kept].swap(job.inputs[position]);
    position = kept;
  }
  job.inputs.resize(kept);
}

std::size_t bytes_in_use(std::span<const std::shared_ptr<Storage>> inputs, std::span<const NodeRef> outputs) {
  std::size_t bytes = 0;
  for (const auto& input : inputs) bytes += input->bytes();
  for (const NodeRef& output : outputs) bytes += output->bytes();
  return bytes;
}

std::vector<std::string> rewrites_in(const Program& program) {
  std::vector<std::string> rewrites;
  if (!program.contains<prim::Rewritten>()) return rewrites;
  std::set<std::uint32_t> seen;
  program.each_operation([&](const Operation& op) {
    if (op.is<prim::Rewritten>() && seen.insert(op.as<prim::Rewritten>().note).second)
      rewrites.push_back("rewrite: " + Registry<prim::Rewritten::Note>::instance()[op.as<prim::Rewritten>().note].text);
  });
  return rewrites;
}

}  // namespace

std::vector<std::size_t> Job::lent_inputs() const {
  std::vector<std::size_t> positions;
  for (const LentNode& node : lent) {
    const auto input = std::ranges::find(inputs, node->storage);
    if (input != inputs.end()) positions.push_back(static_cast<std::size_t>(input - inputs.begin()));
  }
  return positions;
}

std::size_t Job::bytes_of_arrays() const { return bytes_in_use(inputs, outputs); }

std::optional<std::size_t> Job::position_of(const Node* node) const {
  const auto found = std::ranges::find(outputs, node, &NodeRef::get);
  if (found == outputs.end()) return {};
  return static_cast<std::size_t>(found - outputs.begin());
}

void make_again(Job& job, std::span<Node* const> roots, std::size_t thrift) {
  job = {};
  job = make_job(roots, Purpose::Retry, thrift);
}

Job make_job(std::span<Node* const> roots, Purpose purpose, std::size_t thrift) {
  Linearized recorded = linearize(roots, purpose);
  if (recorded.outputs.empty()) return {{}, {}, {}, {}, {}, std::move(recorded.prerequisites)};
  std::vector<std::string> notes;
  const auto budget_for = [&](std::size_t wanted) {
    const passes::Budget budget = budget_of_gradient(wanted, bytes_in_use(recorded.inputs, recorded.outputs));
    return budget.with(budget.bytes / thrift);
  };
  const auto note = [&notes](const std::string& text) { notes.push_back("gradient: " + text); };
  std::vector<std::string> rewrites = rewrites_in(recorded.trace.program);
  Job job{passes::lower(std::move(recorded.trace), {budget_for, true, note}),
          std::move(recorded.inputs),
          std::move(recorded.outputs),
          {},
          std::move(recorded.lent),
          {},
          std::move(notes),
          std::move(rewrites)};
  drop_repeats(job.notes);
  if (job.trace.program.outputs.size() > job.outputs.size()) {
    match_faults(job, recorded.known_faults);
    job.trace = passes::drop_unused_faults(std::move(job.trace));
  }
  drop_unused_inputs(job);
  return job;
}

}  // namespace steep::detail
