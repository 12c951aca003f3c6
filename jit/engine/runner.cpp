// Everything is planned and built before the first launch.
#include "jit/engine/runner.hpp"

#include <fmt/format.h>

#include "core/ir/loops.hpp"
#include "core/ir/replay.hpp"
#include "core/passes/passes.hpp"
#include "core/support/environment.hpp"
#include "core/support/log.hpp"
#include "jit/engine/sequence.hpp"
#include "jit/plan/fuse.hpp"

namespace steep::detail::jit {
namespace {

Target target_of(const DeviceFacts& facts) {
  // A team of 16 work items shares one chunk of a reduction.
  constexpr std::size_t kSmallestGpuGroup = 16;
  const auto forced = environment_choice("STEEP_KERNEL_SHAPE", {"cpu", "gpu"});
  Target target{(forced ? *forced == 1 : facts.gpu) && facts.largest_group >= kSmallestGpuGroup, facts.compute_units,
                facts.has_device_fence, facts.nvidia_capability};
  // PoCL miscompiles barriers in a loop with several exits, and a graphics driver on the CPU cuts long loops short.
  const bool is_pocl = facts.is_pocl && !facts.gpu;
  target.can_merge_launches =
      !(target.gpu && is_pocl) && !facts.emulates_graphics && (!target.gpu || facts.largest_group >= order::kLanes);
  target.local_memory = facts.local_memory;
  if (facts.cache_bytes != 0) target.cache_bytes = facts.cache_bytes;
  target.argument_bytes = facts.argument_bytes;
  target.largest_group = facts.largest_group;
  if (const auto way = environment_choice("STEEP_LOOPS", {"work_item", "one_launch", "replay"}))
    target.loops.way = static_cast<LoopWay>(*way);
  return target;
}

/// With `mails`, the last output is a copy of the one that is read, unless a pass has made something else of it.
Reading reading_of(const Program& program, std::optional<std::size_t> read, bool mails) {
  const Id last = program.outputs.back();
  return {read ? program.outputs[*read] : kNone, mails && program[last].op.is(fn::copy) ? last : kNone};
}

Outputs run_uncut(Runner& runner, const BuiltPlan& built, const Trace& trace, std::span<const BufferPtr> inputs,
                  Reading reading) {
  Workspace workspace(runner);
  Execution execution(workspace, built, trace);
  for (Id id = 0; id < trace.program.size(); ++id) {
    if (trace.program[id].op.is<prim::Input>()) execution.buffer(id) = inputs[trace.bindings.values[id]];
  }
  Outputs outputs{{}, execution.run(reading)};
  outputs.buffers.reserve(trace.program.outputs.size());
  for (const Id id : trace.program.outputs) outputs.buffers.push_back(std::move(execution.buffer(id)));
  return outputs;
}

class WholeRun final : public Run {
 public:
  WholeRun(Runner& runner, Sequence sequence, std::span<const BufferPtr> inputs, std::vector<Loan> loans)
      : workspace_(runner, std::move(loans)), sequence_(workspace_, std::move(sequence)) {
    sequence_.start(inputs);
  }

  std::vector<BufferPtr> finish() override {
    sequence_.run();
    workspace_.flush_rider();
    std::vector<BufferPtr> outputs(sequence_.outputs().size());
    for (std::size_t k = 0; k < outputs.size(); ++k) outputs[k] = sequence_.take_output(k);
    return outputs;
  }
  bool has_overwritten_input() const override { return workspace_.has_overwritten_input(); }

 private:
  Workspace workspace_;
  SequenceRun sequence_;
};

/// A trace that no pass changes and that needs no cut is its own key.
bool may_be_own_key(const Trace& trace) { return trace.program.size() <= 2 * kPieceWeight; }

}  // namespace

Runner::Runner(Device& device) : device_(device), target_(target_of(device.facts())), library_(device, target_) {
  tune(load_tuning(device, target_.gpu));
}

void Runner::release_caches() {
  known_.clear();
  plans_.clear();
  library_.release_caches();
}

Sequence Runner::plan_pieces(Trace trace, Plans::Batch& batch, SplitOptions options) {
  options.most_weight = piece_weight_for(trace.program);
  for (; options.most_weight > 0; options.most_weight /= 2) {
    Sequence sequence{split(std::move(trace), options), {}};
    for (Piece& piece : sequence.pieces.list) {
      std::shared_ptr<BuiltPlan> built = plans_.find_or_add(piece, sequence.pieces.whole, target_, batch);
      if (!built) break;
      sequence.plans.push_back(std::move(built));
    }
    if (sequence.plans.size() == sequence.pieces.list.size()) return sequence;
    trace = std::move(sequence.pieces.whole);
  }
  throw TooManyArrays(fmt::format("a for_range or while_loop reads more than the {} arrays that a kernel can take",
                                  kMostBufferArguments - 1));
}

Sequence Runner::plan_body(const Trace& trace, Id loop, Plans::Batch& batch) {
  const auto attributes = trace.program[loop].op.as<prim::Loop>();
  Trace body = replayed_body(trace, loop);
  const Id test = attributes.has_test() ? body.program.outputs.back() : kNone;
  return plan_pieces(std::move(body), batch, {.is_body = true, .carries = attributes.carries, .test = test});
}

void Runner::plan_bodies(const Sequence& sequence, Plans::Batch& batch) {
  for (std::size_t k = 0; k < sequence.plans.size(); ++k) {
    const Trace& piece = sequence.pieces.list[k].trace;
    if (piece.program.bodies.empty() ||
        std::ranges::count(batch, sequence.plans[k], &Plans::Batch::value_type::second) == 0)
      continue;
    for (const Step& step : sequence.plans[k]->plan.steps) {
      if (step.whole != kNone && piece.program[step.whole].has_body())
        plan_bodies(plan_body(piece, step.whole, batch), batch);
    }
  }
}

Sequence Runner::plan(Trace trace, Plans::Batch& batch) {
  const auto planned = [&](Trace& version) {
    Sequence sequence = plan_pieces(passes::prepare_for_jit(std::move(version)), batch, {});
    plan_bodies(sequence, batch);
    return sequence;
  };
  const auto stays_on_device = [&](const Trace& loop) { return plans_.keeps_loops_on_device(loop, target_); };
  if (std::optional<Trace> rolled = passes::with_rolled_loops(trace, stays_on_device)) {
    try {
      return planned(*rolled);
    } catch (const TooManyArrays& error) {
      log(Topic::Schedule, "host loops stay unrolled, because {}", error.what());
      batch.clear();
    }
  }
  return planned(trace);
}

Sequence Runner::sequence_of(Trace trace) {
  const bool can_keep = KnownTraces::can_keep(trace.program) && passes::settings().optimises;
  if (std::optional<Sequence> known = can_keep ? known_.find(trace, target_) : std::nullopt) return std::move(*known);
  const std::optional<Trace> original = can_keep ? std::optional(trace) : std::nullopt;
  Plans::Batch batch;
  Sequence sequence = plan(std::move(trace), batch);
  plans_.build(device_, batch);
  if (original && sequence.pieces.whole.program.bodies.empty()) known_.add(*original, sequence);
  return sequence;
}

Sequence Runner::sequence_of_body(const Trace& trace, Id loop) {
  Plans::Batch batch;
  Sequence sequence = plan_body(trace, loop, batch);
  plans_.build(device_, batch);
  return sequence;
}

std::unique_ptr<Run> Runner::start(Trace trace, std::vector<BufferPtr> inputs, std::vector<Loan> loans) {
  trace = passes::prepare_for_lookup(std::move(trace));
  std::shared_ptr<BuiltPlan> built = may_be_own_key(trace) ? plans_.find(trace, target_) : nullptr;
  Sequence sequence =
      built ? Sequence{in_one_piece(std::move(trace)), {std::move(built)}} : sequence_of(std::move(trace));
  return std::make_unique<WholeRun>(*this, std::move(sequence), inputs, std::move(loans));
}

Outputs Runner::run(Trace trace, std::vector<BufferPtr> inputs, std::optional<std::size_t> read) {
  trace = passes::prepare_for_lookup(std::move(trace));
  const std::size_t count = trace.program.outputs.size();
  const bool mails = read && trace.program.axes(trace.program.outputs[*read]) == 0 && device_.has_mailbox();
  if (mails) trace.program.outputs.push_back(append_copy(trace, trace.program.outputs[*read]));

  Outputs outputs;
  if (const auto built = may_be_own_key(trace) ? plans_.find(trace, target_) : nullptr) {
    outputs = run_uncut(*this, *built, trace, inputs, reading_of(trace.program, read, mails));
  } else if (Sequence sequence = sequence_of(std::move(trace)); sequence.pieces.is_uncut) {
    const Trace& own = sequence.pieces.whole;
    outputs = run_uncut(*this, *sequence.plans[0], own, inputs, reading_of(own.program, read, mails));
  } else {
    outputs.buffers = WholeRun(*this, std::move(sequence), inputs, {}).finish();
  }
  outputs.buffers.resize(count);
  return outputs;
}

}  // namespace steep::detail::jit
