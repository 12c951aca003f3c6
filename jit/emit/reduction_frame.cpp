// Stores the pieces of a reduction, joins them, and writes what follows from the result.
#include "jit/emit/reduction_frame.hpp"

#include <fmt/format.h>

#include "jit/emit/access.hpp"
#include "jit/source/prelude.hpp"

namespace steep::detail::jit {
namespace {

/// Between pieces a mask keeps the form that it has in registers.
Type partial_type(Type type) { return type == Type::Bool ? Type::I32 : type; }

}  // namespace

ReductionFrame::ReductionFrame(KernelWriter& kernel)
    : kernel_(kernel),
      code_(kernel.code),
      stage_(kernel.stage()),
      accumulators_(kernel.program, stage_.reductions, code_),
      axes_(kernel.program[stage_.reductions[0]].op.axes),
      several_blocks_((kernel.program.axes(stage_.domain) & axes_above(axes_)) != 0),
      width_(code_.target().vector_width()),
      index_(cl_type(code_.index_type())) {}

void ReductionFrame::finish(Form first) {
  if (first == Form::Across && !code_.target().gpu) return finish_vectors();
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

void ReductionFrame::finish_vectors() {
  open_tasks(kernel_);
  position(kernel_, "block", "task / " + size("vectors"));
  ramp(kernel_, fmt::format("(task - block * vectors) * {}", width_));
  const Lanes lanes = lanes_before(kernel_, size("inner"));
  const Term result = position(kernel_, "result", "block * inner + i");
  const State total = join_pieces("piece * results + result", lanes);
  write_epilogue(lanes, total, {result, Index::Pattern::Adjacent});
  code_.close();
}

std::string ReductionFrame::size(std::string_view name) { return kernel_.signature.size(name).text; }

StateVariable ReductionFrame::variable(std::string_view stem, int width) {
  StateVariable state(code_, accumulators_.identity(), width, stem);
  state.set(accumulators_.identity());
  return state;
}

StateVariable ReductionFrame::open_team() {
  StateVariable shared(code_, accumulators_.identity(), 1, "shared", std::to_string(kLargestGroup), "__local ");
  position(kernel_, "member", fmt::format("get_local_id(0) & ({} - 1)", size("team")));
  position(kernel_, "task", kernel_.signature.work_item() + " >> popcount(team - 1)");
  return shared;
}

State ReductionFrame::join_team(const StateVariable& shared, const State& own, std::string_view holders) {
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

State ReductionFrame::elements(Lowering& body, const Term& along) {
  start_loads(kernel_, body);
  std::vector<Term> values;
  values.reserve(stage_.reductions.size());
  for (const Id id : stage_.reductions) values.push_back(body.value(kernel_.program[id].in[0]));
  for (const Id id : stage_.stores) body.write(id);
  return accumulators_.lift(values, along);
}

std::string ReductionFrame::partials(const State& state, std::size_t field) {
  return fmt::format("((__global {}*)({} + {} * (size_t){} * {}))", cl_type(state[field].type),
                     kernel_.signature.partials(), field * accumulators_.field_bytes(), size("pieces"),
                     size("results"));
}

void ReductionFrame::store_piece(const Lanes& lanes, const State& total, const Index& slot) {
  for (std::size_t k = 0; k < total.size(); ++k) {
    Term field = total[k];
    field.type = partial_type(field.type);
    store(code_, lanes, field, partials(total, k), slot);
  }
}

State ReductionFrame::join_pieces(std::string_view slot_of_piece, const Lanes& lanes) {
  const bool gpu = code_.target().gpu;
  Tree tree(code_, accumulators_, lanes.width, kTreeLevels);
  position(kernel_, "end",
           gpu ? fmt::format("min({}, (member + 1) * {})", size("pieces"), size("leaves")) : size("pieces"));
  {
    const Scope pieces(code_,
                       fmt::format("for ({} piece = {}; piece < end; ++piece)", index_, gpu ? "member * leaves" : "0"));
    const Index slot{position(kernel_, "slot", slot_of_piece),
                     lanes.width == 1 ? Index::Pattern::Same : Index::Pattern::Adjacent};
    State state = accumulators_.identity();
    for (std::size_t k = 0; k < state.size(); ++k) {
      const Type type = state[k].type;
      state[k] = code_.read(type, lanes.width, load_text(code_, lanes, partial_type(type), partials(state, k), slot));
    }
    tree.add(state);
  }
  return tree.root();
}

void ReductionFrame::deliver(const Lanes& lanes, const State& total, const Index& result, const Term& slot) {
  {
    const Scope whole(code_, "if (pieces == 1)");
    write_epilogue(lanes, total, {position(kernel_, "at", result.base.text), result.pattern});
  }
  const Scope part(code_, "else");
  store_piece(lanes, total, {slot, result.pattern});
}

void ReductionFrame::write_epilogue(const Lanes& lanes, const State& total, const Index& result) {
  Lowering epilogue(kernel_, lanes, {kernel_.program, stage_.reductions[0], {{kAllAxes, result}}}, false);
  const std::vector<Term> values = accumulators_.results(total);
  for (std::size_t k = 0; k < values.size(); ++k) epilogue.define(stage_.reductions[k], values[k]);
  for (const Id id : stage_.reductions) epilogue.write(id);
  for (const Id id : stage_.epilogue) epilogue.write(id);
}

void write_finish(KernelWriter& kernel, Form first) { ReductionFrame(kernel).finish(first); }

}  // namespace steep::detail::jit
