// The frame of a reduction whose vectors lie along the reduced axes.
#include <fmt/format.h>

#include "jit/emit/reduction_frame.hpp"
#include "jit/source/prelude.hpp"

namespace steep::detail::jit {
namespace {

class Along : ReductionFrame {
 public:
  using ReductionFrame::ReductionFrame;

  /// A team of work items takes a piece. Each holds four lanes of one chunk, or with a spread, four elements.
  void on_gpu(const Workload& work) {
    const StateVariable shared = open_team();
    const StateVariable lanes = variable("acc", width_);
    const std::size_t members = kLanes / static_cast<std::size_t>(width_);
    const std::string spread = work.can_spread ? size("spread") : "1";
    position(kernel_, "first_step", fmt::format("member / {} & ({} - 1)", members, spread));
    const auto find_lanes = [&](std::string_view task) {
      Term row = split_task(task);
      position(kernel_, "chunk",
               fmt::format("({} > 1 ? piece : (piece * team + member) / {}) * {}", spread, members, kChunk));
      position(kernel_, "first", fmt::format("chunk + member % {} * {}", members, width_));
      return row;
    };
    if (work.cost > kLightOnGpu && stage_.stores.empty()) {
      run_in_step(lanes,
                  find_lanes(position(kernel_, "some_task", fmt::format("min(task, {} - 1)", size("tasks"))).text),
                  spread);
    } else {
      const Scope guard(code_, fmt::format("if (task < {})", size("tasks")));
      const Term row = find_lanes("task");
      write_chunk(work, spread + " == 1 && ", [&](bool full, bool aligned) {
        const Scope steps(
            code_,
            full ? fmt::format("_Pragma(\"unroll 8\") for (int step = 0; step < {}; ++step)", kSteps)
                 : fmt::format("for (int step = first_step; first + step * {} < end; step += {})", kLanes, spread));
        const State element = element_along(fmt::format("first + step * {}", kLanes), row, full, aligned);
        if (!full && work.can_spread) {
          const Scope alone(code_, "if (spread > 1)");
          lanes.set(element);
          code_.line("break;");
        }
        lanes.set(accumulators_.combine(lanes.get(), element));
      });
    }
    if (work.can_spread) join_steps(lanes, members);
    const State total =
        join_team(shared, accumulators_.fold(lanes.get()), fmt::format("{} > 1 ? {} : team", spread, members));
    if (work.self_joins) {
      const State joined = join_in_last_group(shared, total);
      code_.open("if (get_local_id(0) == 0 && is_last)");
      write_epilogue({}, joined, {});
      code_.close();
      if (work.has_tail) write_tail(kernel_, "is_last && ");
      return;
    }
    const Scope leader(code_, "if (member == 0 && task < tasks)");
    deliver({}, total, {position(kernel_, "result", "task / pieces")}, position(kernel_, "slot", "task"));
  }

  /// A work item takes whole chunks, and holds their lanes in four vectors.
  void on_cpu(const Workload& work) {
    const int parts = static_cast<int>(kLanes) / width_;
    open_tasks(kernel_);
    const Term row = split_task();
    Tree tree(code_, accumulators_, 1, kTreeLevels);
    position(kernel_, "piece_end",
             fmt::format("min({}, (piece + 1) * {} * {})", size("length"), size("leaves"), kChunk));
    {
      const Scope chunks(code_, fmt::format("for ({0} chunk = piece * leaves * {1}; chunk < piece_end; chunk += {1})",
                                            index_, kChunk));
      const StateVariable lanes(code_, accumulators_.identity(), width_, "acc", std::to_string(parts));
      for (int part = 0; part < parts; ++part) lanes.set(accumulators_.identity(), std::to_string(part));
      write_chunk(work, "", [&](bool full, bool aligned) {
        const auto accumulate = [&](const std::string& part, const std::string& first) {
          const State element = element_along(first, row, full, aligned);
          lanes.set(accumulators_.combine(lanes.get(part), element), part);
        };
        if (!full) {
          const Scope steps(code_, fmt::format("for (int step = 0; chunk + step * {} < end; ++step)", width_));
          return accumulate(fmt::format("step % {}", parts), fmt::format("chunk + step * {}", width_));
        }
        const Scope steps(code_, fmt::format("_Pragma(\"nounroll\") for (int step = 0; step < {}; ++step)", kSteps));
        const Scope vectors(code_, fmt::format("_Pragma(\"unroll\") for (int part = 0; part < {}; ++part)", parts));
        accumulate("part", fmt::format("chunk + step * {} + part * {}", kLanes, width_));
      });
      const auto half = [&](std::string_view left, std::string_view right) {
        const State first = lanes.get(left);
        return accumulators_.join_neighbours(first, lanes.get(right));
      };
      const State low = half("0", "1");
      tree.add(accumulators_.fold(accumulators_.join_neighbours(low, half("2", "3"))));
    }
    const State total = tree.root();
    if (work.self_joins) {
      write_epilogue({}, join_in_last_task(total), {});
      if (work.has_tail) write_tail(kernel_, "");
    } else {
      deliver({}, total, {row}, position(kernel_, "slot", "task"));
    }
    code_.close();
  }

 private:
  Term split_task(std::string_view task = "task") {
    Term row = position(kernel_, "row", fmt::format("{} / {}", task, size("pieces")));
    position(kernel_, "piece", fmt::format("{} - row * pieces", task));
    return row;
  }

  /// Work items that run in step leave together, and an idle one computes its row's first elements for nothing. The
  /// compiler can then give what they have in common, such as a loop's counter, to the GPU's scalar unit.
  void run_in_step(const StateVariable& lanes, const Term& row, std::string_view spread) {
    position(kernel_, "end", fmt::format("min({}, chunk + {})", size("length"), kChunk));
    const Scope steps(code_, fmt::format("for (int step = first_step;; step += {})", spread));
    position(kernel_, "busy", fmt::format("task < tasks && first + step * {} < end", kLanes));
    code_.line("if (!steep_any_in_step_int(busy)) break;");
    const State element = element_along(fmt::format("busy ? first + step * {} : 0", kLanes), row, false, false);
    {
      const Scope alone(code_, fmt::format("if (busy && {} > 1)", spread));
      lanes.set(element);
    }
    const Scope in_series(code_, fmt::format("if (busy && {} == 1)", spread));
    lanes.set(accumulators_.combine(lanes.get(), element));
  }

  /// With a spread, the members of the first step combine each lane's elements in series.
  void join_steps(const StateVariable& lanes, std::size_t members) {
    const StateVariable steps(code_, accumulators_.identity(), width_, "steps", std::to_string(kLargestGroup),
                              "__local ");
    const Scope spread(code_, "if (spread > 1)");
    steps.set(lanes.get(), "get_local_id(0)");
    code_.line("barrier(CLK_LOCAL_MEM_FENCE);");
    lanes.set(accumulators_.identity());
    const Scope loop(code_, "for (int step = 0; step < spread && first_step == 0; ++step)");
    const State so_far = lanes.get();
    lanes.set(accumulators_.combine(so_far, steps.get(fmt::format("get_local_id(0) + step * {}", members))));
  }

  void write_chunk(const Workload& work, std::string_view condition, const std::function<void(bool, bool)>& body) {
    position(kernel_, "end", fmt::format("min({}, chunk + {})", size("length"), kChunk));
    write_versions(kernel_, work, fmt::format("{}chunk + {} <= length", condition, kChunk),
                   several_blocks_ ? "length" : "", body);
  }

  /// Lanes past the end get the identity.
  State element_along(std::string_view first, const Term& row, bool full, bool aligned) {
    const Index i = ramp(kernel_, first);
    const Lanes lanes = full ? Lanes{width_} : lanes_before(kernel_, "end");
    Lowering body(kernel_, lanes, {kernel_.program, stage_.domain, {{axes_, i}, {axes_above(axes_), {row}}}}, aligned);
    State element = elements(body, accumulators_.needs_positions() ? body.locator().indexer().values(i) : Term{});
    if (!full) {
      const Term live =
          code_.read(Type::Bool, width_, fmt::format("{} < {}", lane_numbers(Type::I32, width_), lanes.live.text));
      for (std::size_t k = 0; k < element.size(); ++k)
        element[k] = code_.apply("cond", {live, element[k], accumulators_.identity()[k]});
    }
    return element;
  }

  /// Stores this task's piece, and gives the test of whether all others are complete.
  std::string arrive(const State& piece) {
    {
      const Scope split(code_, "if (pieces > 1)");
      store_piece({}, piece, {position(kernel_, "own_slot", "task")});
    }
    return fmt::format("steep_arrives_last_uint({}, pieces)", kernel_.signature.arrivals());
  }

  State join_in_last_task(const State& piece) {
    const StateVariable total(code_, piece, 1, "total");
    total.set(piece);
    {
      const Scope split(code_, "if (pieces > 1)");
      code_.line(fmt::format("if (!{}) continue;", arrive(piece)));
      total.set(join_pieces("piece"));
    }
    return total.get();
  }

  /// With several pieces, each team is a whole work-group. No barrier stands in a branch, which PoCL miscompiles.
  State join_in_last_group(const StateVariable& shared, const State& piece) {
    const StateVariable own(code_, piece, 1, "own");
    own.set(piece);
    code_.line("__local int is_last;");
    {
      const Scope leader(code_, "if (get_local_id(0) == 0)");
      code_.line(fmt::format("is_last = pieces == 1 || {};", arrive(piece)));
    }
    code_.line("barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
    {
      const Scope last(code_, "if (is_last && pieces > 1)");
      own.set(join_pieces("piece"));
    }
    return join_team(shared, own.get(), "is_last ? min(team, pieces) : 1");
  }
};

}  // namespace

void write_along(KernelWriter& kernel, const Workload& work) {
  Along frame(kernel);
  kernel.code.target().gpu ? frame.on_gpu(work) : frame.on_cpu(work);
}

}  // namespace steep::detail::jit
