// Allocates each step's results, fills in its arguments and launches it.
#include "jit/engine/execute.hpp"

#include <algorithm>

#include "core/ir/cost.hpp"
#include "core/ir/loops.hpp"

namespace steep::detail::jit {
namespace {

using From = Argument::From;

class Execution {
 public:
  Execution(Runner& runner, const BuiltPlan& built, const Trace& trace, std::span<const BufferPtr> arrays)
      : runner_(runner),
        device_(runner.device()),
        target_(runner.target()),
        built_(built),
        trace_(trace),
        buffers_(trace.program.size()) {
    for (Id id = 0; id < trace.program.size(); ++id) {
      if (trace.program[id].op.is<prim::Input>()) buffers_[id] = arrays[trace.bindings.values[id]];
    }
  }

  Outputs run(Reading reading) {
    Outputs outputs;
    if (reading.copy != kNone) outputs.download = device_.expect_mail();
    if (outputs.download) mailed_ = reading.copy;
    for (const Step& step : built_.plan.steps) {
      if (&step != done_as_tail_) run(step);
      if (!outputs.download && std::ranges::count(step.results, reading.result) != 0)
        outputs.download = device_.start_download(buffers_[reading.result]);
      for (const Id id : step.last_reads) buffers_[id].reset();
    }
    outputs.buffers.reserve(trace_.program.outputs.size());
    for (const Id id : trace_.program.outputs) outputs.buffers.push_back(buffers_[id]);
    return outputs;
  }

 private:
  void run(const Step& step) {
    if (step.whole == kNone) {
      run_kernels(step);
    } else if (trace_.program[step.whole].has_body()) {
      replay_loop(step);
    } else {
      run_library(step.whole);
    }
  }

  void run_library(Id id) {
    std::vector<DeviceArray> operands;
    for (const Id from : trace_.program.operands(id))
      operands.push_back({buffers_[from], trace_.type(from), trace_.shape(from)});
    buffers_[id] = runner_.library().run(trace_.program[id].op, operands, trace_.shape(id));
  }

  void replay_loop(const Step& step) {
    std::vector<BufferPtr> operands;
    each_read(trace_.program, step.whole, [&](Id from, Access) { operands.push_back(buffers_[from]); });
    const std::vector<BufferPtr> carries = runner_.replay_loop(trace_, step.whole, operands);
    for (const Id id : step.results) buffers_[id] = carries[trace_.program[id].op.as<prim::Result>().index];
  }

  void allocate_results(const Step& step) {
    for (const Id id : step.results) {
      if (id != mailed_) buffers_[id] = device_.allocate(trace_.bytes(id));
    }
  }

  Workload workload(const Step& step) const {
    Workload work = step.work;
    for (const auto& [passes, each] : step.counted_loops)
      work.cost = work.cost - kAssumedPasses * each + trace_.bindings.values[passes] * each;
    return work;
  }

  void run_kernels(const Step& step) {
    allocate_results(step);
    Geometry geometry =
        geometry_of(workload(step), trace_.shape(step.domain), target_, kernel(step.kernel).largest_group);
    if (const Step* const next = &step + 1; step.work.has_tail && trace_.shape(next->domain).size() <= kLongestTail) {
      allocate_results(*next);
      geometry.tail = trace_.shape(next->domain).size();
      done_as_tail_ = next;
    }
    const bool split = geometry.segments > 1;
    const BufferPtr partials =
        split ? device_.allocate(step.segment_bytes * geometry.segments * geometry.results) : nullptr;
    launch(step.kernel, geometry, partials);
    if (split && step.finish)
      launch(*step.finish, finish_geometry(geometry, target_, kernel(*step.finish).largest_group), partials);
  }

  Kernel& kernel(const KernelPlan& plan) const { return *built_.kernels[plan.number]; }

  std::uint64_t number(const Argument& argument, const Geometry& geometry) const {
    if (argument.from == From::Geometry) return geometry.*argument.field;
    const Bindings& bindings = argument.binding.within(trace_.bindings);
    const std::uint32_t position = argument.binding.position;
    return argument.from == From::Number ? bindings.values[position] : bindings.shapes[position][argument.axis];
  }

  BufferPtr filled(const std::vector<std::uint64_t>& words) {
    BufferPtr buffer = device_.allocate(words.size() * sizeof(std::uint64_t));
    device_.write(*buffer, words.data());
    return buffer;
  }

  void launch(const KernelPlan& plan, const Geometry& geometry, const BufferPtr& partials) {
    BufferPtr overflow;
    std::vector<KernelArgument> arguments;
    arguments.reserve(plan.arguments.passed.size() + 1);
    for (const Argument& argument : plan.arguments.passed) {
      if (argument.from == From::Array) {
        arguments.push_back(argument.id == mailed_ ? device_.mailbox() : buffers_[argument.id]);
      } else if (argument.from == From::Partials) {
        arguments.emplace_back(partials);
      } else if (argument.from == From::Arrivals) {
        arguments.push_back(device_.arrivals());
      } else if (argument.from == From::Table) {
        if (!table_) table_ = filled(*trace_.bindings.table);
        arguments.emplace_back(table_);
      } else if (argument.from == From::Overflow) {
        std::vector<std::uint64_t> words;
        words.reserve(plan.arguments.overflow.size());
        for (const Argument& extra : plan.arguments.overflow) words.push_back(number(extra, geometry));
        arguments.emplace_back(overflow = filled(words));
      } else {
        arguments.emplace_back(number(argument, geometry), computed_size_of(argument.type));
      }
    }
    if (plan.arguments.takes_first_item) {
      device_.launch_line(kernel(plan), std::move(arguments), geometry.global, geometry.local);
    } else {
      device_.launch(kernel(plan), arguments, {{geometry.global, 1, 1}, {geometry.local, 1, 1}});
    }
  }

  Runner& runner_;
  Device& device_;
  const Target& target_;
  const BuiltPlan& built_;
  const Trace& trace_;
  std::vector<BufferPtr> buffers_;
  BufferPtr table_;
  Id mailed_ = kNone;
  const Step* done_as_tail_ = nullptr;
};

}  // namespace

Outputs execute(Runner& runner, const BuiltPlan& built, const Trace& trace, std::span<const BufferPtr> arrays,
                Reading reading) {
  return Execution(runner, built, trace, arrays).run(reading);
}

}  // namespace steep::detail::jit
