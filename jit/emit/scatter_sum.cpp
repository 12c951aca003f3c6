// The work is in jit/source/cl/begin_sum_step.cl and scatter_sum.cl. This writes the loops and barriers between them.
#include "jit/emit/scatter_sum.hpp"

#include "jit/emit/frame.hpp"

namespace steep::detail::jit {
namespace {

Type summed_type(const KernelWriter& kernel) { return kernel.program[kernel.stage().writer].op.type; }

/// Each helper takes the step, the table, the bins, the work item's notes and the number of work items first.
void call_step_helper(KernelWriter& kernel, std::string helper, int width, std::initializer_list<Value> more) {
  std::vector<Value> arguments = kernel.sum_arguments;
  arguments.insert(arguments.end(), more);
  kernel.code.add(
      statement::Call{call_helper(std::move(helper), {summed_type(kernel), width}, {}, std::move(arguments))});
}

Value own_item(KernelWriter& kernel) {
  const bool is_global_id = !kernel.code.target().gpu && kernel.signature.item.empty();
  return cast(is_global_id ? global_id() : kernel.signature.work_item(), kernel.code.index_type());
}

void write_barrier(Code& code) {
  if (code.target().gpu) code.add(statement::Barrier{.local = true, .global = true});
}

}  // namespace

Value open_sum_steps(KernelWriter& kernel) {
  Value step = kernel.code.counter("sum_step", Type::I32);
  const Value first = kernel.signature.size("first_step"), end = kernel.signature.size("end_step");
  kernel.code.open(For{step, first, step < end, step + 1, kNeverUnroll});
  return step;
}

Value open_sum_tasks(KernelWriter& kernel) {
  Code& code = kernel.code;
  Signature& signature = kernel.signature;
  // See sum_bins.cl. A level takes one byte.
  const bool gpu = code.target().gpu;
  const Space space = gpu ? Space::Local : Space::Private;
  const std::size_t most = most_bins(code.target()), words_in_bin = gpu ? size_of(summed_type(kernel)) / 4 + 1 : 2;
  const Value words = code.array("bin_words", {gpu ? Type::U32 : Type::U64}, words_in_bin * most, space);
  const Value levels = code.array("bin_levels", {Type::U32}, most / 4, space);
  // See begin_sum_step.cl.
  const Value notes = code.array("notes", {Type::U32}, 6), walk = code.array("walk", {code.index_type()}, 3);

  const Value step = kernel.sum_step.empty() ? open_sum_steps(kernel) : kernel.sum_step;
  kernel.sum_arguments = {step,
                          signature.partials(),
                          signature.size("slots"),
                          signature.size("targets"),
                          words,
                          levels,
                          signature.size("bins"),
                          notes,
                          signature.size("items")};
  call_step_helper(kernel, "begin_sum_step", 1,
                   {own_item(kernel), signature.size("guesses"), signature.size("tasks"), walk});
  write_barrier(code);
  const Value end = position(kernel, "end_task", load(walk, 0));
  const Value next = call_helper("next_sum_task", {summed_type(kernel)}, {code.index_type()}, {notes, walk});
  Value task = code.counter("task", code.index_type());
  code.open(For{task, next, task < end, next, kNeverUnroll});
  return task;
}

void write_sum_values(KernelWriter& kernel, const Value& positions, const Value& values, const Lanes& lanes) {
  Code& code = kernel.code;
  const Id id = kernel.stage().writer;
  std::optional<Scope> otherwise;
  if (may_add_plainly(kernel.program[id].op, code.target())) {
    {
      const Scope plainly(code, If{kernel.sum_arguments[0] == int{kAddPlainly}});
      code.add(statement::Call{call_helper(
          "scatter_add_native", {summed_type(kernel), lanes.width}, {},
          {kernel.signature.array(id, true), kernel.signature.size("targets"), positions, values, lanes.count()})});
    }
    otherwise.emplace(code, Else{});
  }
  call_step_helper(kernel, "scatter_sum", lanes.width, {positions, values, lanes.count()});
}

void close_sum_tasks(KernelWriter& kernel) {
  write_barrier(kernel.code);
  call_step_helper(kernel, "end_sum_step", 1, {own_item(kernel), kernel.signature.array(kernel.stage().writer, true)});
  write_barrier(kernel.code);
  if (kernel.sum_step.empty()) kernel.code.close();
}

}  // namespace steep::detail::jit
