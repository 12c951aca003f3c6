// Moves a job's inputs to where it runs: whole, only their touched regions, or tile by tile.
#include "lib/runtime/placement.hpp"

#include <algorithm>

#include "core/ir/cost.hpp"
#include "core/ir/fixed_point.hpp"
#include "core/ir/patches.hpp"
#include "core/passes/passes.hpp"
#include "core/support/counters.hpp"
#include "core/support/interruption.hpp"
#include "core/support/settings.hpp"
#include "interp/interpreter.hpp"
#include "lib/runtime/storage.hpp"
#include "lib/runtime/unfinished.hpp"
#include "lib/tiles/phases.hpp"
#include "lib/tiles/stream.hpp"

namespace steep::detail {
namespace {

// A smaller array takes no longer to upload than a part of it takes to find.
constexpr std::size_t kLeastPartedBytes = std::size_t{64} << 10;
// This much more data takes no longer to upload than one more part does.
constexpr std::size_t kBytesForAnotherPart = std::size_t{16} << 10;

std::vector<HostMemory> on_host(const Job& job) {
  std::vector<HostMemory> inputs;
  inputs.reserve(job.inputs.size());
  for (const auto& input : job.inputs) inputs.push_back(input->on_host());
  return inputs;
}

Results stored(const Job& job, std::vector<HostMemory> outputs) {
  Results results{std::vector<std::shared_ptr<Storage>>(outputs.size())};
  for (std::size_t k = 0; k < outputs.size(); ++k)
    results.arrays[k] = std::make_shared<Storage>(std::move(outputs[k]), job.outputs[k]->bytes());
  return results;
}

std::vector<Want> whole_outputs(const Trace& trace) {
  std::vector<Want> wants;
  wants.reserve(trace.program.outputs.size());
  for (const Id output : trace.program.outputs) wants.push_back({output, Box::whole(trace.shape(output))});
  return wants;
}

/// The interpreter would compute all of a view's source.
bool takes_little_of_a_source(const Trace& trace) {
  constexpr std::size_t kLeastWasted = std::size_t{16} << 20;
  for (Id id = 0; id < trace.program.size(); ++id) {
    const InstructionView at{trace, id};
    if (at.op().role() != Role::View) continue;
    const Id source = behind_reshapes(trace.program, at.operand(0));
    if (trace.program[source].op.is<prim::Input>() || may_write_in_place(trace.program, source)) continue;
    if (trace.bytes(at.operand(0)) > kLeastWasted + 2 * trace.bytes(id)) return true;
  }
  return false;
}

/// The trace over only the touched regions of host arrays, where those are a small part of any.
std::optional<Part> narrowed(const Job& job) {
  const auto is_large_on_host = [](const auto& input) {
    return input->bytes() >= kLeastPartedBytes && input->bytes_taken < input->bytes() && !input->is_on_device();
  };
  const Trace& trace = job.trace;
  if (std::ranges::none_of(job.inputs, is_large_on_host) || !trace.program.contains<prim::Affine, prim::Slice>())
    return {};
  // A job's Inputs are its first instructions.
  std::vector<Origin> origins(trace.program.size());
  std::ranges::transform(job.inputs, origins.begin(),
                         [&](const auto& input) { return is_large_on_host(input) ? Origin::Regions : Origin::Whole; });
  const std::vector<Want> wants = whole_outputs(trace);
  while (std::ranges::count(origins, Origin::Regions) != 0) {
    Part part = part_of(trace, origins, wants);
    std::vector<std::size_t> taken(job.inputs.size());
    bool settled = true;
    for (const Region& region : part.regions) {
      taken[region.array] += region.bytes() + (taken[region.array] > 0 ? kBytesForAnotherPart : 0);
      if (origins[region.array] != Origin::Regions || 4 * taken[region.array] <= trace.bytes(region.array)) continue;
      origins[region.array] = Origin::Whole;
      settled = false;
    }
    if (settled) return part;
  }
  return {};
}

std::vector<jit::BufferPtr> upload(jit::Device& device, Job& job) {
  std::vector<jit::BufferPtr> buffers;
  buffers.reserve(job.inputs.size());
  std::optional<Part> part = narrowed(job);
  if (!part) {
    for (const auto& input : job.inputs) buffers.push_back(input->on_device(device));
    return buffers;
  }
  for (const Region& region : part->regions) {
    Storage& input = *job.inputs[region.array];
    const bool whole = region.bytes() == input.bytes();
    buffers.push_back(whole ? input.on_device(device)
                            : device.upload(tiles::packed(region, input.on_host()), region.bytes()));
    input.bytes_taken += region.bytes();
  }
  job.trace = std::move(part->builder.trace);
  return buffers;
}

/// In bytes. Such a table is several times as large as its scatter's arrays.
std::size_t largest_table_of_sums(const Trace& trace) {
  std::size_t largest = 0;
  for (Id id = 0; id < trace.program.size(); ++id) {
    const InstructionView at{trace, id};
    if (at.op().is<prim::Loop>() && trace.program.body(id).contains<prim::Scatter>())
      largest = std::max(largest, largest_table_of_sums(trace.body(id)));
    if (!at.op().is<prim::Scatter>() || !at.op().as<prim::Scatter>().may_take_table()) continue;
    const std::size_t elements = at.shape().size(), slots = fixed_point::slots_for(elements, at.shape(1).size());
    largest = std::max(largest, fixed_point::table_bytes(at.type(), elements, slots));
  }
  return largest;
}

/// The buffers of the lent inputs. None if the job is near the memory limit, since one that has written over an input
/// cannot start again in tiles.
std::vector<jit::Loan> loans_of(const jit::Device& device, const Job& job, std::span<const jit::BufferPtr> buffers) {
  constexpr std::size_t kRoomForTemporaries = 4;
  std::vector<jit::Loan> loans;
  if (job.lent.empty()) return loans;
  const std::size_t total = job.bytes_of_arrays() + largest_table_of_sums(job.trace);
  std::size_t largest = 0;
  for (Id id = 0; id < job.trace.program.size(); ++id) largest = std::max(largest, job.trace.bytes(id));
  if (total + kRoomForTemporaries * largest > device.memory_limit()) return loans;
  for (const std::size_t position : job.lent_inputs()) {
    for (const jit::BufferPtr& buffer : buffers) {
      if (const long owners = job.inputs[position]->references_to(*buffer)) loans.push_back({buffer.get(), owners});
    }
  }
  return loans;
}

Results run_with_loans(const std::shared_ptr<jit::Engine>& engine, Job& job, std::vector<jit::BufferPtr> inputs,
                       std::vector<jit::Loan> loans) {
  const auto work = std::make_shared<Unfinished>(
      engine, engine->start(std::move(job.trace), std::move(inputs), std::move(loans)), job.inputs);
  // Once it has written over an input, no other engine can take the job.
  const UseInterruptions none({});
  Results results;
  for (std::size_t k = 0; k < job.outputs.size(); ++k)
    results.arrays.push_back(std::make_shared<Storage>(work, k, job.outputs[k]->bytes()));
  try {
    for (const auto& array : results.arrays) array->settle();
  } catch (...) {
    if (!work->has_overwritten_input()) throw;
    results.failure = std::current_exception();
  }
  results.has_overwritten_input = work->has_overwritten_input();
  return results;
}

Results run_without_loans(jit::Engine& engine, Job& job, std::vector<jit::BufferPtr> inputs, const Node* read) {
  const std::optional<std::size_t> wanted = job.position_of(read);
  jit::Outputs outputs = engine.run(std::move(job.trace), std::move(inputs), wanted);
  jit::BufferPtr read_buffer = wanted ? outputs.buffers[*wanted] : nullptr;
  return {arrays_in(std::move(outputs.buffers)), std::move(outputs.download), std::move(read_buffer)};
}

/// Until a result has reached the host, a lost device takes it along. So if the job could run again without the device,
/// its nodes must keep their operands for that long.
void await_if_repeatable(const Job& job, Results& results, const Node& read) {
  if (!std::ranges::all_of(job.inputs, &Storage::is_on_host)) return;
  const std::optional<std::size_t> array = job.position_of(&read);
  const Node* const code = read.is_stored() || !array ? read.fault : job.fault_of(*array);
  if (array && results.download)
    results.arrays[*array]->keep_host_copy(std::exchange(results.download, nullptr)->finish(results.read));
  for (const std::optional<std::size_t> k : {array, job.position_of(code)}) {
    if (k) results.arrays[*k]->await();
  }
}

}  // namespace

std::vector<std::shared_ptr<Storage>> arrays_in(std::vector<jit::BufferPtr> buffers) {
  std::vector<std::shared_ptr<Storage>> arrays;
  arrays.reserve(buffers.size());
  for (jit::BufferPtr& buffer : buffers) arrays.push_back(std::make_shared<Storage>(std::move(buffer)));
  return arrays;
}

bool only_patches_lent_host_array(const Job& job) {
  const std::vector<Id>& outputs = job.trace.program.outputs;
  const auto is_on_device = [](const auto& input) { return input->is_on_device() || input->counts_as_on_device; };
  if (job.lent.empty() || std::ranges::any_of(job.inputs, is_on_device)) return false;
  return std::ranges::any_of(outputs, [&](Id output) {
    const auto elements = static_cast<double>(job.trace.shape(output).size());
    return tiles::is_patch(job.trace, output) && interpreted_work(job.trace, elements) < elements;
  });
}

bool stays_on_host(const jit::Device& device, const Job& job) {
  const auto is_too_large = [&](const auto& array) { return array->bytes() > device.facts().largest_buffer; };
  if (job.bytes_of_arrays() > device.memory_limit() || std::ranges::any_of(job.inputs, is_too_large) ||
      std::ranges::any_of(job.outputs, is_too_large))
    return true;
  return std::ranges::any_of(job.trace.program.outputs, [&](Id output) {
    const auto is_at_hand = [&](const auto& input) {
      return input->bytes() * prim::kLeastPatchShare <= job.trace.bytes(output) || !input->is_on_device();
    };
    return tiles::is_patch(job.trace, output) && std::ranges::all_of(job.inputs, is_at_hand);
  });
}

Results run_on_device(const std::shared_ptr<jit::Engine>& engine, Job& job, const Node* read) {
  std::vector<jit::BufferPtr> inputs = upload(engine->device(), job);
  std::vector<jit::Loan> loans = loans_of(engine->device(), job, inputs);
  Results results = loans.empty() ? run_without_loans(*engine, job, std::move(inputs), read)
                                  : run_with_loans(engine, job, std::move(inputs), std::move(loans));
  for (const auto& input : job.inputs) input->ends_inline_kernel.store(false, std::memory_order_relaxed);
  ++counters.jit_traces;
  if (read != nullptr && !results.has_overwritten_input) await_if_repeatable(job, results, *read);
  return results;
}

Results run_from_host(jit::Engine& engine, const Job& job) {
  // On a CPU device, host memory may be the buffer itself, which could then not be evicted.
  for (const auto& input : job.inputs) input->leave_device();
  const Trace trace = passes::prepare_for_tiles(job.trace);
  Results results = stored(job, tiles::run_in_phases(engine, trace, on_host(job), current_engine() != Engine::Jit));
  ++counters.jit_traces;
  return results;
}

Results interpret(Job& job) {
  const Trace& trace = job.trace;
  std::vector<HostMemory> inputs = on_host(job), outputs;
  // Beside the Storage and this list, nothing may know the memory: no buffer, no queued command and no earlier read.
  std::vector<std::size_t> lent = job.lent_inputs();
  std::erase_if(lent, [&](std::size_t k) { return job.inputs[k]->is_on_device() || inputs[k].use_count() != 2; });
  if (takes_little_of_a_source(trace)) {
    lent.clear();
    std::vector<Origin> origins(trace.program.size());
    std::fill_n(origins.begin(), inputs.size(), Origin::Whole);
    outputs = tiles::interpret(part_of(trace, origins, whole_outputs(trace)), inputs);
  } else {
    outputs = interp::run(std::move(job.trace), inputs, lent);
  }
  ++counters.interpreted_traces;
  Results results = stored(job, std::move(outputs));
  results.has_overwritten_input = !lent.empty();
  return results;
}

}  // namespace steep::detail
