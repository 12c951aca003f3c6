// Stores the segments of a reduction, joins them, and writes what follows from the result.
#include "jit/emit/reduction_frame.hpp"

namespace steep::detail::jit {

ReductionFrame::ReductionFrame(KernelWriter& kernel, AxisSet axes)
    : kernel_(kernel),
      code_(kernel.code),
      stage_(kernel.stage()),
      accumulators_(kernel.program, stage_.reductions, code_),
      axes_(stage_.reductions.empty() ? axes : kernel.program[stage_.reductions[0]].op.as<prim::Reduce>().axes),
      several_blocks_((kernel.program.axes(stage_.domain) & axes_above(axes_)) != 0),
      width_(code_.target().vector_width()) {}

void ReductionFrame::finish(Form first) {
  if (first == Form::Across && !code_.target().gpu) return finish_vectors();
  const auto slot = [&](const Value& segment) {
    return first != Form::Across ? task_ * size("segments") + segment : segment * size("results") + task_;
  };
  if (!code_.target().gpu) {
    task_ = open_tasks(kernel_);
    const State total = join_segments(slot);
    write_epilogue({}, total, {position(kernel_, "result", task_)});
    return code_.close();
  }
  const StateVariable shared = open_team();
  const StateVariable own = variable("own", 1);
  {
    const Scope guard(code_, If{task_ < size("tasks")});
    std::optional<Scope> several;
    if (first == Form::Short) {
      {
        const Scope one(code_, If{size("leaves") == 1 && member_ < size("segments")});
        own.set(load_segment(slot(member_), {}));
      }
      several.emplace(code_, If{size("leaves") > 1});
    }
    own.set(join_segments(slot));
  }
  const State total = join_team(shared, own.get(), size("team"));
  const Scope leader(code_, If{member_ == 0 && task_ < size("tasks")});
  write_epilogue({}, total, {position(kernel_, "result", task_)});
}

void ReductionFrame::finish_vectors() {
  const Value task = open_tasks(kernel_), vectors = size("vectors"), inner = size("inner");
  const Value block = position(kernel_, "block", task / vectors);
  const Index columns = ramp(kernel_, (task - block * vectors) * width_);
  const Lanes lanes = lanes_before(kernel_, columns, inner);
  const Value result = position(kernel_, "result", block * inner + columns.base);
  const State total = join_segments([&](const Value& segment) { return segment * size("results") + result; }, lanes);
  write_epilogue(lanes, total, {result, Index::Pattern::Adjacent});
  code_.close();
}

StateVariable ReductionFrame::variable(std::string_view stem, int width) {
  StateVariable state(code_, accumulators_.identity(), width, stem);
  state.set(accumulators_.identity());
  return state;
}

StateVariable ReductionFrame::open_team() {
  StateVariable shared(code_, accumulators_.identity(), 1, "shared", kLargestGroup, Space::Local);
  const Value team = size("team");
  member_ = position(kernel_, "member", local_id() & (team - 1));
  task_ = position(kernel_, "task", kernel_.signature.work_item() >> count_bits(team - 1));
  return shared;
}

State ReductionFrame::join_team(const StateVariable& shared, const State& own, const Value& holders) {
  shared.set(own, local_id());
  return join_holders(shared, holders);
}

State ReductionFrame::join_holders(const StateVariable& shared, const Value& holders, const Value& distance) {
  {
    const Value gap = code_.counter("gap", Type::I32);
    const Scope levels(code_, For{gap, 1, gap < holders, gap * 2});
    code_.add(statement::Barrier{.local = true});
    const Scope left(code_, If{(member_ & (2 * gap - 1)) == 0});
    const State mine = shared.get(local_id());
    shared.set(accumulators_.combine(mine, shared.get(local_id() + gap * distance)), local_id());
  }
  return shared.get(local_id());
}

State ReductionFrame::elements(Lowering& body, const Value& along) {
  start_loads(kernel_, body);
  std::vector<Value> values;
  values.reserve(stage_.reductions.size());
  for (const Id id : stage_.reductions) values.push_back(body.value(kernel_.program.operand(id, 0)));
  body.write(stage_.stores);
  return accumulators_.lift(values, along);
}

Value ReductionFrame::partials(const State& state, std::size_t field) {
  const Value results = size("results"), segments = size("segments");
  const Value bytes_before = field * accumulators_.field_bytes() * cast(segments, Type::U64) * results;
  // Between segments a narrow type keeps the form that it has in registers.
  return as_array_of(kernel_.signature.partials() + bytes_before, arithmetic_type(state[field].type()));
}

void ReductionFrame::store_segment(const Lanes& lanes, const State& total, const Index& slot) {
  for (std::size_t k = 0; k < total.size(); ++k) {
    const Value array = partials(total, k);
    code_.store(array, slot, lanes, reinterpret(total[k], array.type()));
  }
}

State ReductionFrame::load_segment(const Value& place, const Lanes& lanes) {
  const Index slot{position(kernel_, "slot", place),
                   lanes.width == 1 ? Index::Pattern::Same : Index::Pattern::Adjacent};
  State state = accumulators_.identity();
  for (std::size_t k = 0; k < state.size(); ++k)
    state[k] = code_.read(reinterpret(load(partials(state, k), slot, lanes), state[k].type()));
  return state;
}

State ReductionFrame::join_segments(const std::function<Value(const Value&)>& slot_of_segment, const Lanes& lanes) {
  Tree tree(code_, accumulators_, lanes.width, kTreeLevels);
  Value first = 0, end;
  if (code_.target().gpu) {
    const Value leaves = size("leaves");
    first = member_ * leaves;
    end = position(kernel_, "end", minimum(size("segments"), (member_ + 1) * leaves));
  } else {
    end = position(kernel_, "end", size("segments"));
  }
  {
    const Value segment = code_.counter("segment", code_.index_type());
    const Scope segments(code_, For{segment, first, segment < end, segment + 1});
    tree.add(load_segment(slot_of_segment(segment), lanes));
  }
  return tree.root();
}

void ReductionFrame::deliver(const Lanes& lanes, const State& total, const Index& result, const Value& slot) {
  if (kernel_.always_splits) return store_segment(lanes, total, {slot, result.pattern});
  {
    const Scope whole(code_, If{size("segments") == 1});
    write_epilogue(lanes, total, {position(kernel_, "at", result.base), result.pattern});
  }
  const Scope part(code_, Else{});
  store_segment(lanes, total, {slot, result.pattern});
}

void ReductionFrame::write_epilogue(const Lanes& lanes, const State& total, const Index& result) {
  Lowering epilogue(kernel_, lanes, {kernel_.program, stage_.reductions[0], {{kAllAxes, result}}}, false);
  const std::vector<Value> values = accumulators_.results(total);
  for (std::size_t k = 0; k < values.size(); ++k) epilogue.define(stage_.reductions[k], values[k]);
  epilogue.write(stage_.reductions);
  epilogue.write(stage_.epilogue);
}

std::size_t segment_bytes(KernelWriter& kernel) {
  const Accumulators accumulators(kernel.program, kernel.stage().reductions, kernel.code);
  return accumulators.identity().size() * accumulators.field_bytes();
}

void write_finish(KernelWriter& kernel, Form first) { ReductionFrame(kernel).finish(first); }

}  // namespace steep::detail::jit
