// Replaces each Derivatives by ordinary operations. core/passes/derivatives/ has the two modes.
//
//     %1 = gradient %x %seed               %1 = exp %x
//       %1.1 = exp %1.0          ->        %2 = sum %1                the value
//       %1.2 = sum %1.1                    %3 = scaled %1 %seed       the gradient
//
// Inner derivatives are written first, which gives higher orders. Reverse mode first rolls the host loops, so that its
// work and the size of its result follow their bodies and not their passes.
#include <fmt/format.h>

#include "core/passes/derivatives/blocks.hpp"
#include "core/passes/derivatives/forward.hpp"
#include "core/passes/derivatives/pullback.hpp"

namespace steep::detail::passes {
namespace {

using Mode = prim::Derivatives::Mode;

// An outer gradient keeps all the slots of an inner one in each of its own, and moves them in each pass.
constexpr std::size_t kSlotsInReverse = 16;

/// What stands around a derivative.
struct Nesting {
  std::size_t copies = 1;  ///< of all that it keeps, since each direction has its own
  /// An outer gradient adds up its terms in an order that follows the inner one's checkpoints. So those must not follow
  /// the device.
  bool is_in_reverse = false;
};

class Differentiation {
 public:
  explicit Differentiation(const GradientMemory& memory) : memory_(memory) {}

  Trace run(const Trace& trace) {
    Trace written = expanded(trace, {});
    if (!table_.empty()) written.bindings.table = std::make_shared<const Table>(std::move(table_));
    return written;
  }

 private:
  Trace expanded(Trace trace, Nesting nesting) {
    if (!trace.program.contains<prim::Derivatives>()) return trace;
    return rewritten(trace, [&](Rewriter& rewriter, Id id) {
      const Operation& op = trace.program[id].op;
      if (!op.is<prim::Derivatives>()) {
        if (trace.program[id].has_body()) rewriter.copy_with_body(id, expanded(trace.body(id), nesting));
      } else if (op.as<prim::Derivatives>().mode == Mode::Reverse) {
        rewriter.bind_results(id, in_reverse(rewriter, id, nesting));
      } else {
        rewriter.bind_results(id, in_forward(rewriter, id, nesting));
      }
    });
  }

  std::vector<Id> in_forward(Rewriter& outer, Id id, Nesting nesting) {
    TraceBuilder& out = outer.out();
    const InstructionView at{outer.from, id};
    const auto derivatives = at.op().as<prim::Derivatives>();
    const std::size_t directions = derivatives.parameters;
    nesting.copies *= 1 + directions;
    const Trace body = expanded(outer.from.body(id), nesting);
    require_derivatives(body.program, {std::vector(directions, true), {true}});
    Rewriter values(body, out);
    values.bind_parameters(outer.operands(id));
    Forward forward(values, directions);
    forward.run([&](std::size_t position, std::size_t n) {
      if (position != n) return kNone;
      return derivatives.mode == Mode::Along ? outer.operands(id).back() : out.constant(at.type(n), 1);
    });

    const std::vector<Id>& outputs = body.program.outputs;
    std::vector<Id> results{values[outputs[0]]};
    for (std::size_t n = 0; n < directions; ++n)
      results.push_back(in_full(out, forward.tangent(outputs[0], n), results[0]));
    for (const Id further : std::span(outputs).subspan(1)) results.push_back(values[further]);
    return results;
  }

  std::vector<Id> in_reverse(Rewriter& outer, Id id, Nesting nesting) {
    TraceBuilder& out = outer.out();
    const InstructionView at{outer.from, id};
    const std::size_t count = at.op().as<prim::Derivatives>().parameters, seed = at.arity() - 1;
    const Trace body =
        roll_for_gradient(applied(prune, expanded(outer.from.body(id), {.is_in_reverse = true})), table_);
    // Only the first output has a cotangent, and only the first `count` Parameters move. The seed is the last operand.
    PullbackRequest request{{has_parameters(body.program, seed), {true}}, count, false, at.shape(seed)};
    std::fill(request.ends.parameters.begin() + static_cast<std::ptrdiff_t>(count), request.ends.parameters.end(),
              false);

    // A pullback takes the number of a pass before its seed.
    const std::span<const Id> operands = outer.operands(id);
    std::vector<Id> parameters(operands.begin(), operands.end());
    parameters.insert(parameters.end() - 1, out.constant(Type::I64, 0));
    const std::vector<Id> outputs = inlined(within_memory(body, request, nesting), out, parameters);

    // It gives the body's outputs and then the gradients. The Results have the gradients right after the value.
    const auto first_total = outputs.begin() + std::ssize(body.program.outputs);
    std::vector<Id> results{outputs[0]};
    auto total = first_total;
    for (std::size_t k = 0; k < count; ++k)
      results.push_back(in_full(out, request.ends.parameters[k] ? *total++ : kNone, parameters[k]));
    results.insert(results.end(), outputs.begin() + 1, first_total);
    return results;
  }

  /// The pullback with all that it needs kept, in blocks of paths, or with checkpoints: whichever fits.
  Trace within_memory(const Trace& body, const PullbackRequest& request, Nesting nesting) const {
    const std::size_t most_slots = nesting.is_in_reverse ? kSlotsInReverse : SIZE_MAX;
    // A first pullback with no limit on its bytes shows how many it would like.
    Pullback pullback = pull_back(body, request, {.most_slots = most_slots});
    const Budget budget = budget_for(pullback.kept.bytes, nesting);
    const Trace whole = applied(prune, std::move(pullback.trace));
    const std::optional<Blocks> blocks =
        memory_.allows_blocks ? choose_blocks(whole, pullback.kept, budget) : std::nullopt;
    const Budget for_all_paths = blocks ? blocks->budget : budget;
    const bool fits =
        pullback.kept.bytes <= for_all_paths.bytes && pullback.kept.heaviest_bytes <= for_all_paths.largest_array;
    if (!fits) pullback = pull_back(body, request, {for_all_paths.bytes, for_all_paths.largest_array, most_slots});
    Trace chosen = fits ? whole : applied(prune, std::move(pullback.trace));

    if (blocks) {
      chosen = in_blocks(chosen, *blocks);
      pullback.kept.notes.push_back(
          fmt::format("its {} paths run in blocks of {}, so only {} of that is held at a time", blocks->paths,
                      blocks->each, size_in_words(pullback.kept.bytes / blocks->paths * blocks->each)));
    }
    if (pullback.kept.notes.empty())
      pullback.kept.notes.push_back(
          fmt::format("it needs no checkpoints, and keeps at most {}", size_in_words(pullback.kept.bytes)));
    for (const std::string& note : pullback.kept.notes) {
      if (memory_.note) memory_.note(note);
    }
    return chosen;
  }

  Budget budget_for(std::size_t wanted, Nesting nesting) const {
    if (nesting.is_in_reverse) return {kBlockBytes};
    const Budget all = memory_.budget_for ? memory_.budget_for(wanted * nesting.copies) : Budget{};
    return all.with(all.bytes / nesting.copies);
  }

  const GradientMemory& memory_;
  Table table_;
};

}  // namespace

std::optional<Trace> differentiate(const Trace& trace, const GradientMemory& memory) {
  if (!trace.program.contains<prim::Derivatives>()) return {};
  return Differentiation(memory).run(trace);
}

}  // namespace steep::detail::passes
