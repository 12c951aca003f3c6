// mpi::gradient: tapes a function on this process's columns, differentiates the tape as if it had them all, and plays
// the result back with collectives.
#include <fmt/format.h>

#include <algorithm>

#include "core/passes/passes.hpp"
#include "core/support/log.hpp"
#include "lib/language/compose.hpp"
#include "lib/runtime/gradient_memory.hpp"
#include "mpi/gradient_tape.hpp"
#include "mpi/playback.hpp"

namespace steep::detail::mpi {
namespace {

Operation gradient_by(std::size_t parameters) {
  return {prim::Derivatives{static_cast<std::uint16_t>(parameters), prim::Derivatives::Mode::Reverse}, Type{}};
}

/// All processes must choose the same checkpoints, so the one with the least memory for each column decides.
passes::Budget common_budget(std::size_t wanted, const Narrowing& narrowing, const Exchange& exchange) {
  const passes::Budget own = budget_of_gradient(wanted, 0);
  const double growth = static_cast<double>(narrowing.widening.width) / static_cast<double>(narrowing.layout.size());
  const auto for_all = [&](std::size_t bytes) {
    const double grown = static_cast<double>(bytes) * growth;
    return exchange.least(grown < 0x1p63 ? static_cast<std::size_t>(grown) : SIZE_MAX);
  };
  return {for_all(own.bytes), for_all(own.largest_array)};
}

Trace differentiated(Trace trace, const passes::GradientMemory& memory) {
  trace = passes::applied(passes::lower_faults, std::move(trace));
  std::optional<Trace> written = passes::differentiate(trace, memory);
  return written ? std::move(*written) : std::move(trace);
}

/// A trace with the body's Parameters, whose outputs are the gradients by the first `count` of them.
Trace written_out(Trace body, std::size_t count, const passes::GradientMemory& memory) {
  TraceBuilder out;
  std::vector<Id> operands;
  for (Id id = 0; id < body.program.size(); ++id) {
    if (body.program[id].op.is<prim::Parameter>()) operands.push_back(out.add(body.program[id].op, body.shape(id)));
  }
  operands.push_back(out.constant(body.type(body.program.outputs[0]), 1));
  const std::vector<Id> results = out.add_results(out.add_with_body(gradient_by(count), operands, std::move(body)));
  out.trace.program.outputs.assign(results.begin() + 1, results.end());

  Trace trace = differentiated(std::move(out.trace), memory);
  for (passes::Pass* pass : {passes::lower_own_gradients, passes::lower_solves, passes::prune, passes::hoist})
    trace = passes::applied(*pass, std::move(trace));
  return trace;
}

/// Forward mode works column by column, unlike an inner gradient, whose sums would be this process's own.
Trace with_tangents_written(Trace body) {
  bool has_reverse = false;
  body.program.each_operation([&](const Operation& op) {
    has_reverse |= op.is<prim::Derivatives>() && op.as<prim::Derivatives>().mode == prim::Derivatives::Mode::Reverse;
  });
  if (has_reverse || !body.program.contains<prim::Derivatives>()) return body;
  return differentiated(std::move(body), {});
}

/// `arguments` has an array for each of the body's Parameters, the first `count` of which get a gradient.
std::vector<Value> gradients_of_all(Trace body, std::vector<Value> arguments, std::size_t count, const Layout& layout,
                                    const Exchange& exchange) {
  for (passes::Pass* pass : {passes::drop_rewrite_marks, passes::lower_writes})
    body = passes::applied(*pass, std::move(body));
  body = with_tangents_written(std::move(body));
  const SplitValues values = find_split_values(body, {std::vector(count, true), {true}});
  for (Id k = 0; k < count; ++k) {
    if (!values.is_split[k]) continue;
    throw ArgumentError(
        "a parameter is used as this process's part of an array, but every process must hold it whole; take its part "
        "with part_of");
  }
  const Narrowing narrowing{choose_widening(body, values, layout, exchange), layout};
  const passes::GradientMemory memory{
      .budget_for = [&](std::size_t wanted) { return common_budget(wanted, narrowing, exchange); },
      .allows_blocks = false,
      .note = [](const std::string& text) { log(Topic::Schedule, "gradient, for all processes: {}", text); }};
  const Trace trace = written_out(widened(body, values, narrowing.widening, layout), count, memory);
  return play_back(trace, std::move(arguments), narrowing, exchange);
}

std::vector<Value> gradients_alone(Trace body, std::vector<Value> arguments, std::size_t count) {
  arguments.push_back(full(arguments[0].type(), {}, 1));
  const std::vector<Value> results = record_with_body(gradient_by(count), arguments, std::move(body));
  return {results.begin() + 1, results.end()};
}

bool is_exact(const Program& program) {
  bool exact = true;
  program.each_operation([&](const Operation& op) { exact = exact && op.traits().exactness == Exactness::Exact; });
  return exact;
}

/// One call of the function.
class GlobalCall {
 public:
  GlobalCall(const Differentiable& f, std::span<const Value> parameters, const Layout& layout)
      : parameters_(parameters), layout_(layout), follows_(layout.size() == 0 && layout.total() > 0) {
    GradientTape own(parameters, layout);
    taped_ = own.tape.arrays();
    value_ = f(own.tape.parameters());
    if (value_.shape().size() != 1) {
      throw ShapeError(fmt::format("mpi::gradient: the function gives the shape {}, but must give one number",
                                   to_string(value_.shape())));
    }
    // A follower's tape lacks all that led to the reductions.
    if (!follows_) history_ = layout.group->guard("gradient", [&] { return own.tape.history_of({&value_, 1}); });
  }

  /// Collective. Gives the value, and then the gradients.
  std::vector<Value> results() && {
    const Exchange exchange(layout_);
    std::vector<Value> sources = taped_;
    sources.insert(sources.end(), history_.operands.begin(), history_.operands.end());
    const bool moves_here = std::ranges::any_of(sources, [](const Value& one) { return Tape::moves(one.node()); });
    const std::string description =
        layout_.describe(fmt::format("gradient by {} arrays", parameters_.size()), value_.type());
    const bool moves = layout_.group->meet(description, {.moves = moves_here}).moves;
    const bool must_match = !follows_ && is_exact(history_.body.program);

    std::vector<Value> results;
    {
      const Tape::Pause pause;
      const std::vector<Value> gradients = own_gradients(sources, exchange);
      results.push_back(exchange.agree_on("the function's value", value_, must_match));
      auto next = gradients.begin();
      for (const Value& parameter : parameters_) {
        const Value& own = has_elements(parameter) ? *next++ : parameter;
        results.push_back(exchange.agree_on(fmt::format("gradient {}", results.size()), own, must_match));
      }
    }
    for (const Value& result : results) {
      if (has_elements(result))
        Tape::refuse(result, sources, moves, "derivatives: mpi::gradient cannot be differentiated again");
    }
    return results;
  }

 private:
  static bool has_elements(const Value& array) { return array.shape().size() > 0; }

  /// A follower gives stand-ins of the right shapes.
  std::vector<Value> own_gradients(const std::vector<Value>& sources, const Exchange& exchange) {
    if (taped_.empty()) return {};
    if (follows_) {
      exchange.follow();
      return taped_;
    }
    std::vector<Value> gradients =
        layout_.size() == layout_.total()
            ? gradients_alone(std::move(history_.body), sources, taped_.size())
            : gradients_of_all(std::move(history_.body), sources, taped_.size(), layout_, exchange);
    eval_values(gradients);
    exchange.dismiss();
    return gradients;
  }

  std::span<const Value> parameters_;
  const Layout& layout_;
  bool follows_;  // its stretch is empty, unlike some other process's
  std::vector<Value> taped_;
  Value value_{Type{}};
  Captured history_;
};

}  // namespace

std::vector<Value> gradient(const Differentiable& f, const Partition& partition, std::span<const Value> parameters) {
  GlobalCall call(f, parameters, partition.layout());
  return partition.layout().group->guard("gradient", [&] { return std::move(call).results(); });
}

}  // namespace steep::detail::mpi
