// An array moves to its last reader, which may then write over it.
#include "jit/engine/sequence.hpp"

#include <algorithm>

#include "core/ir/loops.hpp"
#include "core/ir/patches.hpp"

namespace steep::detail::jit {

SequenceRun::SequenceRun(Workspace& workspace, Sequence sequence)
    : workspace_(workspace),
      pieces_(std::move(sequence.pieces)),
      plans_(std::move(sequence.plans)),
      executions_(plans_.size()),
      arrays_(pieces_.whole.program.size()) {
  for (Id id = 0; id < arrays_.size(); ++id) {
    if (pieces_.readers[id] > 0 && pieces_.whole.program[id].op.is<prim::Input>()) inputs_.push_back(id);
  }
}

void SequenceRun::start(std::span<const BufferPtr> arrays, std::int64_t pass) {
  readers_ = pieces_.readers;
  for (const Id id : inputs_) arrays_[id] = arrays[pieces_.whole.bindings.values[id]];
  for (Piece& piece : pieces_.list) set_pass(piece.trace, pass);
  round_ = piece_ = pass_ = 0;
}

BufferPtr SequenceRun::take(Id id) { return --readers_[id] == 0 ? std::move(arrays_[id]) : arrays_[id]; }

void SequenceRun::run_piece(std::size_t number) {
  Piece& piece = pieces_.list[number];
  const auto find = [&](Place place) { return piece.stretch.find(pieces_.whole.program, place, pass_); };
  std::unique_ptr<Execution>& execution = executions_[number];
  if (!has_inputs_) {
    piece.bind(pieces_.whole, pass_);
    // A loop inside is planned with its bindings.
    if (!execution || (!piece.bodies.empty() && has_replayed_loop(piece.trace.program)))
      execution = std::make_unique<Execution>(workspace_, *plans_[number], piece.trace);
    for (const auto& [id, place] : piece.inputs) execution->buffer(id) = take(find(place));
    has_inputs_ = true;
  }
  execution->run();
  has_inputs_ = false;
  for (const auto& [id, place] : piece.outputs) {
    if (readers_[find(place)] > 0) arrays_[find(place)] = std::move(execution->buffer(id));
    workspace_.release(execution->buffer(id));
  }
  for (const auto& [id, place] : piece.inputs) workspace_.release(execution->buffer(id));
  if (!piece.trace.program.repeats) execution.reset();
}

void SequenceRun::run(Id until) {
  while (round_ < pieces_.rounds.size() && (until == kNone || !arrays_[until])) {
    const Round& round = pieces_.rounds[round_];
    const bool is_loop = round.passes > 1;
    if (is_loop && pass_ == 0 && piece_ == round.first_piece && !has_inputs_) workspace_.begin_loop();
    run_piece(piece_);
    if (++piece_ < round.end_piece) continue;
    if (is_loop) workspace_.end_pass();
    if (++pass_ < round.passes) {
      piece_ = round.first_piece;
      continue;
    }
    if (is_loop) workspace_.end_loop();
    pass_ = 0;
    ++round_;
  }
}

namespace {

bool has_only_plain_steps(const Program& body) {
  for (Id id = 0; id < body.size(); ++id) {
    if (may_write_in_place(body, id) || body[id].has_body()) return false;
  }
  return true;
}

}  // namespace

LoopRun::LoopRun(Workspace& workspace, const Trace& trace, Id loop)
    : workspace_(workspace),
      loop_(trace.program[loop].op.as<prim::Loop>()),
      can_run_ahead_(has_only_plain_steps(trace.program.body(loop))),
      body_(workspace, workspace.runner.sequence_of_body(trace, loop)) {}

void LoopRun::start(std::vector<BufferPtr> operands, std::int64_t most_passes) {
  operands_ = std::move(operands);
  pass_ = 0;
  passes_ = most_passes;
  next_ = Next::Pass;
  workspace_.begin_loop();
}

bool LoopRun::test_holds() {
  const Id test = body_.outputs().back();
  body_.run(test);
  workspace_.flush_rider();
  // The device would idle while the host reads the test. So in a long loop the pass is queued first, and the last one
  // is for nothing.
  constexpr std::int64_t kPassesOfLongLoop = 16;
  Device& device = workspace_.runner.device();
  const BufferPtr result = body_.array(test);
  const std::unique_ptr<Download> early =
      can_run_ahead_ && pass_ >= kPassesOfLongLoop ? device.start_download(result) : nullptr;
  if (early) body_.run();
  return *static_cast<const bool*>((early ? early->finish(result) : device.download(result)).get());
}

std::vector<BufferPtr> LoopRun::finish() {
  const std::span carries = std::span(operands_).first(loop_.carries);
  while (next_ != Next::Results) {
    if (next_ == Next::Pass && pass_ >= passes_) {
      next_ = Next::Results;
    } else if (next_ == Next::Pass) {
      body_.start(operands_, pass_);
      next_ = Next::Test;
    } else if (next_ == Next::Test && loop_.has_test() && !test_holds()) {
      body_.abandon();
      next_ = Next::Results;
    } else if (next_ == Next::Test) {
      // Until now they could have been the results.
      for (BufferPtr& carry : carries) workspace_.release(carry);
      next_ = Next::Body;
    } else {
      body_.run();
      for (std::size_t k = 0; k < carries.size(); ++k) carries[k] = body_.take_output(k);
      if (loop_.has_test()) {
        BufferPtr test = body_.take_output(carries.size());
        workspace_.release(test);
      }
      workspace_.end_pass();
      ++pass_;
      next_ = Next::Pass;
    }
  }

  workspace_.flush_rider();
  operands_.resize(loop_.carries);
  // A carry may still be an operand, or the same array as another.
  for (BufferPtr& carry : operands_) {
    if (!workspace_.claim(carry)) carry = workspace_.runner.device().copy(*carry);
  }
  workspace_.end_loop();
  next_ = Next::Start;
  return std::exchange(operands_, {});
}

}  // namespace steep::detail::jit
