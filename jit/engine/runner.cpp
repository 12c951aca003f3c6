// Prepares a trace as a sequence of pieces, which runs once, or once in each pass of a replayed loop.
#include "jit/engine/runner.hpp"

#include <fmt/format.h>

#include <set>

#include "core/ir/replay.hpp"
#include "core/passes/passes.hpp"
#include "core/support/environment.hpp"
#include "jit/engine/execute.hpp"
#include "jit/plan/fuse.hpp"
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

/// With `mails`, the last output is a copy of the one that is read, unless a pass has made something else of it.
Reading reading_of(const Program& program, std::optional<std::size_t> read, bool mails) {
  const Id last = program.outputs.back();
  return {read ? program.outputs[*read] : kNone, mails && program[last].op.is(fn::copy) ? last : kNone};
}

}  // namespace

/// The pieces of jit/plan/split.hpp, with their plans.
struct Runner::Sequence {
  struct Piece {
    Trace trace;
    std::shared_ptr<BuiltPlan> built;
    std::unique_ptr<Sequence> smaller = nullptr;  ///< without a plan, its own pieces
    std::vector<std::size_t> last_reads = {};     ///< the arrays that no later piece needs
  };

  std::vector<Piece> pieces;
  std::vector<std::size_t> outputs;
};

unsigned halved(unsigned weight) {
  if (weight < 2)
    throw TooManyArrays(fmt::format("a for_range or while_loop reads more than the {} arrays that a kernel can take",
                                    kMostBufferArguments - 1));
  return weight / 2;
}

Runner::Runner(Device& device)
    : device_(device), target_(target_of(device.facts())), library_(device, target_, tuned_.gemm) {
  tune(load_tuning(device, target_.gpu));
}

void Runner::tune(const Tuned& tuned) {
  tuned_ = tuned;
  target_.tuning = tuned.launch;
}

void Runner::release_caches() {
  plans_.clear();
  library_.release_caches();
}

std::shared_ptr<BuiltPlan> Runner::built_plan(const Program& program) {
  if (auto found = plans_.find(program)) return found;
  std::optional<Plan> plan = make_plan(program, target_);
  if (!plan) return nullptr;
  auto built = std::make_shared<BuiltPlan>(BuiltPlan{std::move(*plan), {}, {}});
  if (built->plan.kernel_count > 0) built->module = device_.build({std::exchange(built->plan.source, {})});
  for (std::size_t k = 0; k < built->plan.kernel_count; ++k)
    built->kernels.push_back(&built->module->kernel(kernel_name(k)));
  return plans_.insert(program, std::move(built));
}

Outputs Runner::run(Trace trace, std::vector<BufferPtr> inputs, std::optional<std::size_t> read) {
  trace = passes::prepare_for_lookup(std::move(trace));
  const std::size_t count = trace.program.outputs.size();
  const bool mails = read && trace.program.axes(trace.program.outputs[*read]) == 0 && device_.has_mailbox();
  if (mails) trace.program.outputs.push_back(append_copy(trace, trace.program.outputs[*read]));

  Outputs outputs;
  // A trace that no pass changes and that needs no cut is its own key.
  if (const auto built = trace.program.size() <= 2 * kPieceWeight ? plans_.find(trace.program) : nullptr) {
    outputs = execute(*this, *built, trace, inputs, reading_of(trace.program, read, mails));
  } else {
    Sequence sequence = sequence_of(passes::prepare_for_jit(std::move(trace)), inputs.size(), kPieceWeight);
    const Sequence::Piece& first = sequence.pieces.front();
    // The pieces of a trace that was cut have their outputs in another order.
    const bool is_uncut = sequence.pieces.size() == 1 && first.built && std::ranges::is_sorted(sequence.outputs);
    if (is_uncut) {
      outputs = execute(*this, *first.built, first.trace, inputs, reading_of(first.trace.program, read, mails));
    } else {
      outputs.buffers = run(sequence, std::move(inputs), 0);
    }
  }
  outputs.buffers.resize(count);
  return outputs;
}

Runner::Sequence Runner::sequence_of(Trace trace, std::size_t input_count, unsigned most_weight) {
  Pieces pieces = split(std::move(trace), input_count, most_weight);
  Sequence sequence{{}, std::move(pieces.outputs)};
  std::size_t array_count = input_count;
  for (Trace& part : pieces.traces) {
    auto built = built_plan(part.program);
    auto& piece = sequence.pieces.emplace_back(Sequence::Piece{std::move(part), std::move(built)});
    if (!piece.built)
      piece.smaller = std::make_unique<Sequence>(sequence_of(piece.trace, array_count, halved(most_weight)));
    array_count += piece.trace.program.outputs.size();
  }

  std::set<std::size_t> needed_later(sequence.outputs.begin(), sequence.outputs.end());
  for (auto piece = sequence.pieces.rbegin(); piece != sequence.pieces.rend(); ++piece) {
    for (Id id = 0; id < piece->trace.program.size(); ++id) {
      const std::size_t array = piece->trace.bindings.values[id];
      if (piece->trace.program[id].op.is<prim::Input>() && needed_later.insert(array).second)
        piece->last_reads.push_back(array);
    }
  }
  return sequence;
}

std::vector<BufferPtr> Runner::run(Sequence& sequence, std::vector<BufferPtr> arrays, std::int64_t pass) {
  for (Sequence::Piece& piece : sequence.pieces) {
    set_pass(piece.trace, pass);
    const std::vector<BufferPtr> results =
        piece.built ? execute(*this, *piece.built, piece.trace, arrays).buffers : run(*piece.smaller, arrays, pass);
    arrays.insert(arrays.end(), results.begin(), results.end());
    for (const std::size_t array : piece.last_reads) arrays[array].reset();
  }
  std::vector<BufferPtr> outputs;
  outputs.reserve(sequence.outputs.size());
  for (const std::size_t output : sequence.outputs) outputs.push_back(arrays[output]);
  return outputs;
}

std::vector<BufferPtr> Runner::replay_loop(const Trace& trace, Id loop, const std::vector<BufferPtr>& operands) {
  Sequence body = sequence_of(replayed_body(trace, loop), operands.size(), kPieceWeight);
  const auto run_pass = [&](std::int64_t pass, const std::vector<BufferPtr>& arrays) {
    return run(body, arrays, pass);
  };
  const auto holds = [&](const BufferPtr& mask) { return *static_cast<const bool*>(device_.download(mask).get()); };
  std::vector<BufferPtr> carries = replay(trace, loop, operands, run_pass, holds);

  // A carry may still be an operand, or the same array as another.
  std::set<BufferPtr> taken(operands.begin(), operands.end());
  for (BufferPtr& carry : carries) {
    if (!taken.insert(carry).second) carry = device_.copy(*carry);
  }
  return carries;
}

}  // namespace steep::detail::jit
