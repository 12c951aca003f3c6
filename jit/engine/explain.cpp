// Describes the pieces of a trace, their steps and their source, without a build.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/ir/loops.hpp"
#include "jit/engine/runner.hpp"

namespace steep::detail::jit {
namespace {

class Explanation {
 public:
  explicit Explanation(Runner& runner) : runner_(runner) {}

  void add(const Sequence& sequence) {
    const Pieces& pieces = sequence.pieces;
    for (const Round& round : pieces.rounds) {
      const std::size_t count = round.end_piece - round.first_piece;
      if (round.passes > 1) {
        text_ += fmt::format("a host loop is replayed: {} passes run the next {}\n", round.passes,
                             count == 1 ? "program" : fmt::format("{} programs", count));
      }
      for (std::size_t k = round.first_piece; k < round.end_piece; ++k)
        add_piece(pieces.list[k].trace, *sequence.plans[k]);
    }
  }

  std::string text() const {
    return repeats_ == 0 ? text_ : text_ + fmt::format("{} more pieces run the same kernels.\n", repeats_);
  }

 private:
  void add_piece(const Trace& piece, const BuiltPlan& built) {
    const Plan plan = make_plan(*built.survey, built.ways, runner_.target());
    const std::string source = plan.source();
    if (!source.empty() && !shown_.insert(source).second && !piece.program.repeats &&
        !has_replayed_loop(piece.program)) {
      ++repeats_;
      return;
    }
    text_ += "program:\n" + to_string(piece) + "steps:\n";
    for (const Step& step : plan.steps) {
      if (!step.is_empty) text_ += fmt::format("  {}{}\n", describe(step, piece), remarks_on(step, piece));
    }
    Reasons reasons;
    choose_merges(*built.survey, piece, runner_.target(), &reasons);
    for (const auto& [loop, reason] : reasons)
      text_ += fmt::format("loop %{} {}, because {}\n", loop,
                           name_of_way(way_of(*built.survey, built.ways.merges, loop)), reason);
    if (!source.empty()) text_ += "source:\n" + source;
    for (const Step& step : plan.steps) {
      if (step.whole == kNone || !piece.program[step.whole].has_body()) continue;
      text_ += fmt::format("each pass of loop %{}:\n", step.whole);
      Plans::Batch unbuilt;
      add(runner_.plan_body(piece, step.whole, unbuilt));
    }
  }

  static std::string_view name_of_way(LoopWay way) {
    if (way == LoopWay::Replayed) return "is replayed";
    return way == LoopWay::InWorkItem ? "runs in a work item" : "runs in one launch";
  }

  static std::string_view kind_of(const Step& step, const Trace& trace) {
    if (step.writer != kNone && step.results.size() == 1)
      return trace.program[step.writer].op.is<prim::Update>() ? "patch" : name_of(trace.program[step.writer].op);
    if (step.work.form == Form::Product) return "matrix product";
    if (step.work.form == Form::Fourier) return "Fourier transform";
    if (step.work.form == Form::Stencil) return "stencil";
    return step.work.form == Form::Map || (step.parts > 1 && !step.finish) ? "map" : "reduction";
  }

  static std::string remarks_on(const Step& step, const Trace& trace) {
    std::string text;
    for (const auto& [result, operand] : step.overwrites) {
      if (result != step.writer) continue;
      if (step.must_copy || std::ranges::count(step.last_reads, operand) == 0) {
        text += fmt::format("; it copies %{}, which is still needed", operand);
      } else {
        const bool is_input = trace.program[operand].op.is<prim::Input>();
        text += fmt::format("; in place{}", is_input ? fmt::format(", unless something still needs %{}", operand) : "");
      }
    }
    if (step.work.form == Form::ScanInTiles) text += "; in tiles, for long lines";
    if (step.part > 0) text += "; in the same launch, if a work-group can take a row";
    if (step.carrier != kNone) text += "; in the next step's launch, if it is small and that does not need it";
    return text;
  }

  static std::string describe(const Step& step, const Trace& trace) {
    const std::string results = fmt::format("%{}", fmt::join(step.results, ", %"));
    if (step.merged) {
      const Merge& merge = step.merged->merge;
      const std::size_t count = merge.stages.size();
      return fmt::format("kernel {}: {} in {}, giving {}", kernel_name(step.kernel.number),
                         count == 1 ? fmt::format("loop %{}", merge.loop) : fmt::format("{} stages", count),
                         merge.way == LoopWay::InWorkItem ? "each work item" : "one launch", results);
    }
    if (step.whole != kNone) {
      const Operation& op = trace.program[step.whole].op;
      if (is_replayed_loop(op)) return fmt::format("loop %{}, replayed pass by pass, giving {}", step.whole, results);
      if (op.is<prim::Blank>()) return fmt::format("no work, giving {}", results);
      return fmt::format("{} by Steep's own kernels, giving {}", name_of(op), results);
    }
    return fmt::format(
        "kernel {}: a {} over {}, giving {}{}", kernel_name(step.kernel.number), kind_of(step, trace),
        to_string(trace.shape(step.domain)), results,
        step.finish ? fmt::format("; then {}, if that was split", kernel_name(step.finish->number)) : "");
  }

  Runner& runner_;
  std::string text_;
  std::set<std::string> shown_;
  std::size_t repeats_ = 0;
};

}  // namespace

std::string Engine::explain(Trace trace) const {
  Explanation explanation(*runner_);
  Plans::Batch unbuilt;
  explanation.add(runner_->plan(std::move(trace), unbuilt));
  return explanation.text();
}

}  // namespace steep::detail::jit
