// Describes the pieces of a trace, their steps and their source, without a build.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "core/ir/loops.hpp"
#include "core/ir/replay.hpp"
#include "core/passes/passes.hpp"
#include "jit/engine/runner.hpp"
#include "jit/plan/split.hpp"

namespace steep::detail::jit {
namespace {

class Explanation {
 public:
  explicit Explanation(Runner& runner) : runner_(runner) {}

  void add(Trace trace, std::size_t input_count, unsigned most_weight) {
    for (Trace& piece : split(std::move(trace), input_count, most_weight).traces) {
      if (const std::optional<Plan> plan = make_plan(piece.program, runner_.target())) {
        add_piece(piece, *plan);
      } else {
        add(std::move(piece), input_count, halved(most_weight));
      }
    }
  }

  std::string text() const {
    return repeats_ == 0 ? text_ : text_ + fmt::format("{} more pieces run the same kernels.\n", repeats_);
  }

 private:
  void add_piece(const Trace& piece, const Plan& plan) {
    const auto replays = [&](const Step& step) { return step.whole != kNone && piece.program[step.whole].has_body(); };
    if (!plan.source.empty() && !shown_.insert(plan.source).second && std::ranges::none_of(plan.steps, replays)) {
      ++repeats_;
      return;
    }
    text_ += "program:\n" + to_string(piece) + "steps:\n";
    for (const Step& step : plan.steps) text_ += fmt::format("  {}\n", describe(step, piece));
    if (!plan.source.empty()) text_ += "source:\n" + plan.source;
    for (const Step& step : plan.steps) {
      if (!replays(step)) continue;
      text_ += fmt::format("each pass of loop %{}:\n", step.whole);
      add(replayed_body(piece, step.whole), piece.program[step.whole].arity, kPieceWeight);
    }
  }

  std::string describe(const Step& step, const Trace& trace) const {
    const std::string results = fmt::format("%{}", fmt::join(step.results, ", %"));
    if (step.whole != kNone) {
      const Operation& op = trace.program[step.whole].op;
      if (is_replayed_loop(op)) return fmt::format("loop %{}, replayed pass by pass, giving {}", step.whole, results);
      return fmt::format("{} by {}, giving {}", name_of(op), runner_.library().implementation(op), results);
    }
    return fmt::format(
        "kernel {}: a {} over {}, giving {}{}", kernel_name(step.kernel.number),
        step.work.form == Form::Map ? "map" : "reduction", to_string(trace.shape(step.domain)), results,
        step.finish ? fmt::format("; then {}, if that was split", kernel_name(step.finish->number)) : "");
  }

  Runner& runner_;
  std::string text_;
  std::set<std::string> shown_;
  std::size_t repeats_ = 0;
};

}  // namespace

std::string Engine::explain(Trace trace, std::size_t input_count) const {
  Explanation explanation(*runner_);
  explanation.add(passes::prepare_for_jit(std::move(trace)), input_count, kPieceWeight);
  return explanation.text();
}

}  // namespace steep::detail::jit
