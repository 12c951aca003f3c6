// Takes a trace through rolling, splitting and the plan cache.
#include "jit/engine/engine.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <steep/error.hpp>

#include "core/support/environment.hpp"
#include "jit/engine/execute.hpp"
#include "jit/plan/fuse.hpp"
#include "jit/plan/roll.hpp"
#include "jit/plan/split.hpp"

namespace steep::detail::jit {
namespace {

Target target_of(const DeviceFacts& facts) {
  // A team of 16 work items shares one chunk of a reduction.
  constexpr std::size_t kSmallestGpuGroup = 16;
  const auto forced = environment_choice("STEEP_KERNEL_SHAPE", {"cpu", "gpu"});
  return {(forced ? *forced == 1 : facts.gpu) && facts.largest_group >= kSmallestGpuGroup, facts.compute_units,
          facts.has_device_fence, facts.nvidia_capability};
}

unsigned halved(unsigned weight) {
  if (weight < 2)
    throw TooManyArrays(fmt::format("a for_range or while_loop reads more than the {} arrays that a kernel can take",
                                    kMostBufferArguments - 1));
  return weight / 2;
}

/// Gives a result a second output, which the same kernel writes.
Id add_copy(Trace& trace, Id of) {
  static const Function& copy = find_function("copy");
  Program& program = trace.program;
  program.code.push_back({function_operation(copy, program[of].op.type), program[of].shape, {of}});
  trace.bindings.values.push_back(0);
  return program.outputs.emplace_back(program.size() - 1);
}

std::string describe(const Step& step, const Trace& trace, const Library& library) {
  const std::string results = fmt::format("%{}", fmt::join(step.results, ", %"));
  if (step.library != kNone) {
    const Operation& op = trace.program[step.library].op;
    return fmt::format("{} by {}, giving {}", name_of(op), library.implementation(op), results);
  }
  return fmt::format("kernel {}: a {} over {}, giving {}{}", kernel_name(step.kernel.number),
                     step.work.form == Form::Map ? "map" : "reduction", to_string(trace.shape(step.domain)), results,
                     step.finish ? fmt::format("; then {}, if that was split", kernel_name(step.finish->number)) : "");
}

}  // namespace

Engine::Engine(std::shared_ptr<Device> device)
    : device_(std::move(device)), target_(target_of(device_->facts())), library_(*device_, target_, tuned_.gemm) {
  tune(load_tuning(*device_, target_.gpu));
}

void Engine::tune(const Tuned& tuned) {
  tuned_ = tuned;
  target_.tuning = tuned.launch;
}

std::string_view Engine::missing_capability(const Program& program) const {
  if (!device_->facts().fp64 && has_f64(program)) return "the device has no f64";
  const auto lacks_atomics = [&](const Instruction& each) {
    const Operation& op = each.op;
    return op.kind == Kind::Scatter && size_of(op.type) == 8 && op.reducer() != Reducer::Replace &&
           !device_->facts().has_extension(op.reducer() == Reducer::Sum ? "cl_khr_int64_base_atomics"
                                                                        : "cl_khr_int64_extended_atomics");
  };
  return std::ranges::any_of(program.code, lacks_atomics) ? "the device has no 64-bit atomics" : "";
}

std::shared_lock<std::shared_mutex> Engine::share() {
  const std::lock_guard turn(turnstile_);
  return std::shared_lock(use_);
}

std::unique_lock<std::shared_mutex> Engine::reserve() {
  const std::lock_guard turn(turnstile_);
  return std::unique_lock(use_);
}

std::shared_ptr<BuiltPlan> Engine::built_plan(const Program& program) {
  if (auto found = plans_.find(program)) return found;
  std::optional<Plan> plan = make_plan(program, target_);
  if (!plan) return nullptr;
  auto built = std::make_shared<BuiltPlan>(BuiltPlan{std::move(*plan), {}, {}});
  if (built->plan.kernel_count > 0) built->module = device_->build({std::exchange(built->plan.source, {})});
  for (std::size_t k = 0; k < built->plan.kernel_count; ++k)
    built->kernels.push_back(&built->module->kernel(kernel_name(k)));
  return plans_.insert(program, std::move(built));
}

Outputs Engine::run(Trace trace, std::vector<BufferPtr> inputs, Id read) {
  const std::size_t count = trace.program.outputs.size();
  const bool mails = read != kNone && trace.program.axes(read) == 0 && device_->has_mailbox();
  const Reading reading{read, mails ? add_copy(trace, read) : kNone};
  // A trace that has no loop and needs no cut is its own key.
  const auto built = trace.program.size() <= 2 * kPieceWeight ? plans_.find(trace.program) : nullptr;
  Outputs outputs = built ? execute(*device_, target_, library_, *built, trace, inputs, reading)
                          : Outputs{run_pieces(roll_loops(std::move(trace)), std::move(inputs), kPieceWeight)};
  outputs.buffers.resize(count);
  return outputs;
}

std::vector<BufferPtr> Engine::run_pieces(Trace trace, std::vector<BufferPtr> arrays, unsigned most_weight) {
  const Pieces pieces = split(std::move(trace), arrays.size(), most_weight);
  const auto each_input = [](const Trace& piece, auto visit) {
    for (Id id = 0; id < piece.program.size(); ++id) {
      if (piece.program[id].op.kind == Kind::Input) visit(piece.bindings.values[id]);
    }
  };
  std::unordered_map<std::size_t, std::size_t> readers;
  for (const Trace& piece : pieces.traces) each_input(piece, [&](std::size_t array) { ++readers[array]; });
  for (const std::size_t output : pieces.outputs) ++readers[output];

  for (const Trace& piece : pieces.traces) {
    const auto built = built_plan(piece.program);
    const std::vector<BufferPtr> results = built ? execute(*device_, target_, library_, *built, piece, arrays).buffers
                                                 : run_pieces(piece, arrays, halved(most_weight));
    arrays.insert(arrays.end(), results.begin(), results.end());
    each_input(piece, [&](std::size_t array) {
      if (--readers[array] == 0) arrays[array].reset();
    });
  }
  std::vector<BufferPtr> outputs;
  outputs.reserve(pieces.outputs.size());
  for (const std::size_t output : pieces.outputs) outputs.push_back(arrays[output]);
  return outputs;
}

std::string Engine::explain(Trace trace, std::size_t input_count) const {
  std::vector<std::pair<Trace, unsigned>> pending{{roll_loops(std::move(trace)), 2 * kPieceWeight}};
  std::string text;
  std::set<std::string> shown;
  std::size_t repeats = 0;
  for (bool whole = true; !pending.empty(); whole = false) {
    auto [piece, weight] = std::move(pending.back());
    pending.pop_back();
    const std::optional<Plan> plan = whole ? std::nullopt : make_plan(piece.program, target_);
    if (!plan) {
      Pieces pieces = split(std::move(piece), input_count, halved(weight));
      std::ranges::reverse(pieces.traces);
      for (Trace& part : pieces.traces) pending.emplace_back(std::move(part), weight / 2);
    } else if (!plan->source.empty() && !shown.insert(plan->source).second) {
      ++repeats;
    } else {
      verify(piece);
      text += "program:\n" + to_string(piece) + "steps:\n";
      for (const Step& step : plan->steps) text += fmt::format("  {}\n", describe(step, piece, library_));
      if (!plan->source.empty()) text += "source:\n" + plan->source;
    }
  }
  return repeats == 0 ? text : text + fmt::format("{} more pieces run the same kernels.\n", repeats);
}

void Engine::release_caches() {
  plans_.clear();
  library_.release_caches();
  device_->release_caches();
}

}  // namespace steep::detail::jit
