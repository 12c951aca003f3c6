// The frames of reductions. All follow the order in ir/order.hpp, whatever the Geometry.
#include <fmt/core.h>

#include "ir/order.hpp"
#include "jit/emit/access.hpp"
#include "jit/emit/accumulator.hpp"
#include "jit/emit/frame.hpp"
#include "jit/emit/prelude.hpp"

namespace steep::detail::jit {
namespace {

using order::kChunk;
using order::kLanes;
using order::kSteps;

class ReductionFrame {
 public:
  explicit ReductionFrame(KernelWriter& kernel)
      : kernel_(kernel),
        code_(kernel.code),
        stage_(kernel.stage()),
        accumulators_(kernel.program, stage_.reductions, code_),
        axes_(kernel.program[stage_.reductions[0]].op.axes),
        several_blocks_((kernel.program.axes(stage_.domain) & axes_above(axes_)) != 0),
        width_(code_.target().vector_width()),
        index_(cl_type(code_.index_type())) {}

  /// A team of work items takes a piece. Each holds four lanes of one chunk, or with a spread, four elements.
  void along_on_gpu(const Workload& work) {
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
  void along_on_cpu(const Workload& work) {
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

  /// A work item takes a vector of columns, and some of their lanes one after another.
  void across(const Workload& work) {
    open_tasks(kernel_);
    position(kernel_, "rest", "task / " + size("vectors"));
    position(kernel_, "first", fmt::format("(task - rest * vectors) * {}", width_));
    const Term block = position(kernel_, "block", "rest / " + size("pieces"));
    position(kernel_, "piece", "rest - block * pieces");
    Tree tree(code_, accumulators_, width_, kAcrossLevels);
    {
      const Scope leaves(code_, fmt::format("for ({0} leaf = piece * {1}; leaf < (piece + 1) * {1}; leaf += {2})",
                                            index_, size("leaves"), work.lanes_at_once));
      position(kernel_, "top", fmt::format("leaf / {0} * {1} + leaf % {0}", kLanes, kChunk));
      code_.line(fmt::format("if (top >= {}) break;", size("length")));
      tree.add(reduce_lanes(work, block));
    }
    const State total = tree.root();
    ramp(kernel_, "first");
    const Term result = position(kernel_, "result", "block * inner + i");
    const Term slot = position(kernel_, "slot", fmt::format("piece * {} + result", size("results")));
    deliver(lanes_before(kernel_, "inner"), total, {result, Index::Pattern::Adjacent}, slot);
    code_.close();
  }

  void finish(Form first) {
    const std::string_view slot = first == Form::Along ? "task * pieces + piece" : "piece * results + task";
    if (!code_.target().gpu) {
      open_tasks(kernel_);
      const State total = join_pieces(slot);
      write_epilogue({}, total, {position(kernel_, "result", "task")});
      return code_.close();
    }
    const StateVariable shared = open_team();
    const StateVariable own = variable("own", 1);
    {
      const Scope guard(code_, fmt::format("if (task < {})", size("tasks")));
      own.set(join_pieces(slot));
    }
    const State total = join_team(shared, own.get(), "team");
    const Scope leader(code_, "if (member == 0 && task < tasks)");
    write_epilogue({}, total, {position(kernel_, "result", "task")});
  }

 private:
  std::string size(std::string_view name) { return kernel_.signature.size(name).text; }

  StateVariable variable(std::string_view stem, int width) {
    StateVariable state(code_, accumulators_.identity(), width, stem);
    state.set(accumulators_.identity());
    return state;
  }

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

  StateVariable open_team() {
    StateVariable shared(code_, accumulators_.identity(), 1, "shared", std::to_string(kLargestGroup), "__local ");
    position(kernel_, "member", fmt::format("get_local_id(0) & ({} - 1)", size("team")));
    position(kernel_, "task", "get_global_id(0) >> popcount(team - 1)");
    return shared;
  }

  /// The first member gets the state of the first `holders`.
  State join_team(const StateVariable& shared, const State& own, std::string_view holders) {
    shared.set(own, "get_local_id(0)");
    {
      const Scope levels(code_, fmt::format("for (int gap = 1; gap < ({}); gap *= 2)", holders));
      code_.line("barrier(CLK_LOCAL_MEM_FENCE);");
      const Scope left(code_, "if ((member & (2 * gap - 1)) == 0)");
      const State mine = shared.get("get_local_id(0)");
      shared.set(accumulators_.combine(mine, shared.get("get_local_id(0) + gap")), "get_local_id(0)");
    }
    return shared.get("get_local_id(0)");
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

  State elements(Lowering& body, const Term& along) {
    start_loads(kernel_, body);
    std::vector<Term> values;
    values.reserve(stage_.reductions.size());
    for (const Id id : stage_.reductions) values.push_back(body.value(kernel_.program[id].in[0]));
    for (const Id id : stage_.stores) body.write(id);
    return accumulators_.lift(values, along);
  }

  /// The subtree over some neighbouring lanes of a vector of columns, from the row `top`.
  State reduce_lanes(const Workload& work, const Term& block) {
    const std::size_t count = work.lanes_at_once;
    const StateVariable lanes(code_, accumulators_.identity(), width_, "acc", std::to_string(count));
    for (std::size_t part = 0; part < count; ++part) lanes.set(accumulators_.identity(), std::to_string(part));
    const std::string whole =
        fmt::format("first + {} <= {} && top + {} < length", width_, size("inner"), kChunk - kLanes + count - 1);
    write_versions(kernel_, work, whole, "inner", [&](bool full, bool aligned) {
      const Index columns = ramp(kernel_, "first");
      const Lanes live = full ? Lanes{width_} : lanes_before(kernel_, "inner");
      const Scope steps(
          code_,
          full ? fmt::format("_Pragma(\"unroll {}\") for (int step = 0; step < {}; ++step)", 8 / count, kSteps)
               : fmt::format("_Pragma(\"nounroll\") for (int step = 0; step < {} && top + step * {} < length; ++step)",
                             kSteps, kLanes));
      const Scope parts(code_, fmt::format("_Pragma(\"unroll\") for (int part = 0; part < {}; ++part)", count));
      const Term k = position(kernel_, "k", fmt::format("top + part + step * {}", kLanes));
      if (!full && count > 1) code_.line("if (k >= length) continue;");
      Lowering body(
          kernel_, live,
          {kernel_.program, stage_.domain, {{axes_below(axes_), columns}, {axes_, {k}}, {axes_above(axes_), {block}}}},
          aligned);
      const State element = elements(body, k);
      lanes.set(accumulators_.combine(lanes.get("part"), element), "part");
    });
    std::vector<State> level(count);
    for (std::size_t part = 0; part < count; ++part) level[part] = lanes.get(std::to_string(part));
    for (std::size_t gap = 1; gap < count; gap *= 2) {
      for (std::size_t left = 0; left < count; left += 2 * gap)
        level[left] = accumulators_.combine(level[left], level[left + gap]);
    }
    return level[0];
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

  /// Each field of the pieces' states has a stretch of its own.
  std::string partials(const State& state, std::size_t field) {
    return fmt::format("((__global {}*)({} + {} * (size_t){} * {}))", cl_type(state[field].type),
                       kernel_.signature.partials(), field * accumulators_.field_bytes(), size("pieces"),
                       size("results"));
  }

  void store_piece(const Lanes& lanes, const State& total, const Index& slot) {
    for (std::size_t k = 0; k < total.size(); ++k) {
      Term field = total[k];
      if (field.type == Type::Bool) field.type = Type::I32;
      store(code_, lanes, field, partials(total, k), slot);
    }
  }

  /// On a CPU all the pieces of a result, and on a GPU this member's share.
  State join_pieces(std::string_view slot_of_piece) {
    const bool gpu = code_.target().gpu;
    Tree tree(code_, accumulators_, 1, kTreeLevels);
    position(kernel_, "end",
             gpu ? fmt::format("min({}, (member + 1) * {})", size("pieces"), size("leaves")) : size("pieces"));
    {
      const Scope pieces(
          code_, fmt::format("for ({} piece = {}; piece < end; ++piece)", index_, gpu ? "member * leaves" : "0"));
      const Term slot = position(kernel_, "slot", slot_of_piece);
      State state = accumulators_.identity();
      for (std::size_t k = 0; k < state.size(); ++k) {
        state[k] = code_.read(state[k].type, 1, fmt::format("{}[{}]", partials(state, k), slot.text));
      }
      tree.add(state);
    }
    return tree.root();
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

  void deliver(const Lanes& lanes, const State& total, const Index& result, const Term& slot) {
    {
      const Scope whole(code_, "if (pieces == 1)");
      write_epilogue(lanes, total, {position(kernel_, "at", result.base.text), result.pattern});
    }
    const Scope part(code_, "else");
    store_piece(lanes, total, {slot, result.pattern});
  }

  void write_epilogue(const Lanes& lanes, const State& total, const Index& result) {
    Lowering epilogue(kernel_, lanes, {kernel_.program, stage_.reductions[0], {{kAllAxes, result}}}, false);
    const std::vector<Term> values = accumulators_.results(total);
    for (std::size_t k = 0; k < values.size(); ++k) epilogue.define(stage_.reductions[k], values[k]);
    for (const Id id : stage_.reductions) epilogue.write(id);
    for (const Id id : stage_.epilogue) epilogue.write(id);
  }

  KernelWriter& kernel_;
  Code& code_;
  const Stage& stage_;
  Accumulators accumulators_;
  AxisSet axes_;
  bool several_blocks_;
  int width_;
  std::string index_;
};

}  // namespace

void write_along(KernelWriter& kernel, const Workload& work) {
  ReductionFrame frame(kernel);
  kernel.code.target().gpu ? frame.along_on_gpu(work) : frame.along_on_cpu(work);
}

void write_across(KernelWriter& kernel, const Workload& work) { ReductionFrame(kernel).across(work); }

void write_finish(KernelWriter& kernel, Form first) { ReductionFrame(kernel).finish(first); }

}  // namespace steep::detail::jit
