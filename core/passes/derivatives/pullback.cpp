// Copies the body, and then hands each active instruction, from the last to the first, to what reverses it: a loop to
// reversed_loop.hpp, a solve to solves.hpp, a user's pullback to own_gradients.hpp, and all others to backward.hpp.
//
// The first attempt keeps all that the backward phase needs. If that is over the budget, the body is cut into stretches
// that fit, and each is computed again before it is reversed. A loop counts as one instruction here, and has
// checkpoints of its own.
#include "core/passes/derivatives/pullback.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/passes/derivatives/checkpoints.hpp"
#include "core/passes/derivatives/own_gradients.hpp"
#include "core/passes/derivatives/reversed_loop.hpp"
#include "core/passes/derivatives/solves.hpp"
#include "core/passes/derivatives/stretches.hpp"
#include "core/passes/liveness.hpp"

namespace steep::detail::passes {
namespace {

class PullbackWriter {
 public:
  PullbackWriter(const Trace& body, const PullbackRequest& request, const std::vector<bool>& active,
                 ReversedLoops& loops)
      : body_(body),
        program_(body.program),
        request_(request),
        active_(active),
        loops_(loops),
        out_(4 * std::size_t{program_.size()}),
        values_(body, out_),
        backward_(values_, active, as_loop_body()),
        parameters_(request.ends.parameters.size(), kNone),
        last_use_(last_uses(program_)) {}

  Pullback write(const Stretches& stretches, Budget budget) {
    add_parameters();
    std::vector<Id>& outputs = out_.trace.program.outputs;
    for (const Move& move : binomial_moves(stretches.starts.size() - 1, stretches.checkpoints)) {
      const Id first = stretches.starts[move.first], end = stretches.starts[move.end];
      compute(first, end, move.kind == Move::Reverse ? &stretches : nullptr, budget);
      if (move.kind == Move::Advance) continue;
      if (end == program_.size()) {
        for (const Id output : program_.outputs) outputs.push_back(values_[output]);
        for (Id id = 0; id < program_.size(); ++id) result_.values.push_back(values_[id]);
        result_.first_going_back = out_.trace.program.size();
      }
      go_back(first, end, budget);
    }
    for (std::size_t k = 0; k < request_.totals; ++k) {
      if (request_.ends.parameters[k]) outputs.push_back(backward_.total(parameters_[k]));
    }
    for (const auto& [position, shape] : std::vector(result_.sums))
      outputs.push_back(backward_.take(parameters_[position], shape));
    result_.trace = std::move(out_.trace);
    return std::move(result_);
  }

 private:
  std::optional<Backward::LoopBody> as_loop_body() {
    if (!request_.is_loop_body) return {};
    const auto may_keep = [this](const Shape& shape) {
      const auto is_as_large = [&](Id next) { return broadcasts_to(shape, body_.shape(next)); };
      return std::ranges::any_of(std::span(program_.outputs).first(request_.totals), is_as_large);
    };
    const auto sum_so_far = [this](Id parameter, const Shape& shape) {
      result_.sums.push_back({program_[parameter].op.as<prim::Parameter>().position, shape});
      return add_parameter(body_.type(parameter), shape);
    };
    return Backward::LoopBody{request_.totals, request_.fresh_writes, may_keep, sum_so_far};
  }

  Id add_parameter(Type type, const Shape& shape) { return out_.add({prim::Parameter{next_position_++}, type}, shape); }

  void add_parameters() {
    next_position_ = static_cast<std::uint32_t>(parameters_.size());
    const Id pass = add_parameter(Type::I64, {});
    for (Id id = 0; id < program_.size(); ++id) {
      const Operation& op = program_[id].op;
      if (op.is<prim::Counter>()) values_[id] = pass;
      if (!op.is<prim::Parameter>()) continue;
      values_.copy(id);
      parameters_[op.as<prim::Parameter>().position] = id;
    }
    // An output may be a captured array, whose sum must come after all the cotangents among the Parameters.
    std::vector<std::pair<Id, Id>> seeds;
    for (std::size_t k = 0; k < request_.ends.outputs.size(); ++k) {
      if (!request_.ends.outputs[k]) continue;
      const Id output = program_.outputs[k];
      const Shape& own = body_.shape(output);
      const Shape given = request_.seed_shape.value_or(own);
      seeds.emplace_back(output, out_.spread(add_parameter(body_.type(output), given), broadcast("vjp", given, own)));
    }
    for (const auto& [output, seed] : seeds) backward_.add(output, seed);
  }

  bool is_given(Id id) const { return program_[id].op.is<prim::Parameter>() || program_[id].op.is<prim::Counter>(); }

  /// Writes the forward phase of some instructions. Their loops are taped if `stretches` is given.
  void compute(Id first, Id end, const Stretches* stretches, Budget budget) {
    for (Id id = first; id < end && result_.first_going_back != kNone; ++id) {
      if (!is_given(id)) values_[id] = kNone;
      for (const Id from : program_.operands(id)) {
        const bool is_state = (from < first || is_given(from)) && active_[from] && last_use_[from] == id;
        if (is_state) read_again(from);
      }
    }
    for (Id id = first; id < end; ++id) {
      const auto loop = stretches != nullptr ? loops_.find(id) : loops_.end();
      if (loop != loops_.end()) {
        const auto own = stretches->budgets_of_loops.find(id);
        loop->second.go_forward(values_, budget.with(own == stretches->budgets_of_loops.end() ? SIZE_MAX : own->second),
                                result_.kept);
      }
      values_.copy(id);
    }
  }

  void read_again(Id id) {
    const Id value = values_[id];
    values_[id] = out_.call(fn::again, {out_.op(value).is(fn::again) ? out_.trace.program.operand(value, 0) : value});
  }

  void go_back(Id first, Id end, Budget budget) {
    for (Id id = end; id-- > first;) {
      const Operation& op = program_[id].op;
      if (!active_[id] || op.is<prim::Result>()) continue;
      if (op.is<prim::Loop>()) {
        loops_.at(id).go_back(values_, backward_);
      } else if (op.is<prim::Solve>()) {
        pull_through_solve(values_, backward_, active_, id, budget);
      } else if (op.is<prim::OwnGradient>()) {
        pull_through_own_gradient(values_, backward_, active_, id);
      } else {
        backward_.pull_through(id);
      }
    }
  }

  const Trace& body_;
  const Program& program_;
  const PullbackRequest& request_;
  const std::vector<bool>& active_;
  ReversedLoops& loops_;
  TraceBuilder out_;
  Rewriter values_;
  Backward backward_;
  std::vector<Id> parameters_;  // the body's, by their positions
  std::vector<Id> last_use_;
  std::uint32_t next_position_ = 0;
  Pullback result_;
};

/// For each instruction of the body, the bytes that a pullback of one stretch keeps of it.
std::vector<std::size_t> bytes_kept_by(const Pullback& pullback, const Trace& body) {
  const std::vector<bool> is_read = pullback.find_read_going_back();
  std::vector<std::size_t> bytes = bytes_if_kept(body);
  for (Id id = 0; id < body.program.size(); ++id) {
    if (body.program[id].has_body() || !is_read[id]) bytes[id] = 0;
  }
  return bytes;
}

}  // namespace

std::vector<bool> Pullback::find_read_going_back() const {
  const Program& program = trace.program;
  const std::vector<bool> is_live = find_live(program);
  std::vector<bool> is_read(program.size()), of_body;
  for (Id id = first_going_back; id < program.size(); ++id) {
    for (const Id operand : program.operands(id)) is_read[operand] = is_read[operand] || is_live[id];
  }
  of_body.reserve(values.size());
  // Nothing stands for a loop that was reversed, but only for its Results.
  for (const Id value : values) of_body.push_back(value < program.size() && is_read[value]);
  return of_body;
}

Pullback pull_back(const Trace& body, const PullbackRequest& request, Budget budget) {
  const Program& program = body.program;
  require_derivatives(program, request.ends);
  const std::vector<bool> active = find_active(program, request.ends);
  ReversedLoops loops;
  for (Id id = 0; id < program.size(); ++id) {
    if (active[id] && program[id].op.is<prim::Loop>()) loops.try_emplace(id, body, id, active, budget);
  }
  const Stretches uncut{{0, program.size()}};
  Pullback pullback = PullbackWriter(body, request, active, loops).write(uncut, budget);
  std::vector<std::size_t> weights = bytes_kept_by(pullback, body);
  for (Id id = 0; id < program.size(); ++id) pullback.kept.note_array(weights[id], body.shape(id).width);
  pullback.kept.state_bytes = std::max(pullback.kept.state_bytes, std::ranges::max(weights));
  for (const auto& [id, loop] : loops) weights[id] = loop.whole_bytes();
  pullback.kept.bytes = std::reduce(weights.begin(), weights.end());
  if (pullback.kept.bytes <= budget.bytes) return pullback;

  const Stretches stretches = cut_into_stretches(body, std::move(weights), loops, budget.bytes);
  pullback = PullbackWriter(body, request, active, loops).write(stretches, budget);
  pullback.kept.bytes = stretches.bytes;
  if (const std::size_t count = stretches.starts.size() - 1; count > 1) {
    pullback.kept.notes.push_back(fmt::format(
        "{} operations are reversed in {} stretches from {} checkpoints, in {}; each runs {:.2f} times", program.size(),
        count, stretches.checkpoints, size_in_words(stretches.bytes),
        1 + static_cast<double>(count_advances(count, stretches.checkpoints)) / static_cast<double>(count)));
  }
  return pullback;
}

}  // namespace steep::detail::passes
