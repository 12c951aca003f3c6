// Allocates each step's results, fills in its arguments and launches it.
#include "jit/engine/execute.hpp"

#include <algorithm>

namespace steep::detail::jit {
namespace {

using From = Argument::From;

class Execution {
 public:
  Execution(Device& device, const Target& target, const BuiltPlan& built, const Trace& trace,
            std::span<const BufferPtr> arrays)
      : device_(device), target_(target), built_(built), trace_(trace), buffers_(trace.program.size()) {
    for (Id id = 0; id < trace.program.size(); ++id) {
      if (trace.program[id].op.kind == Kind::Input) buffers_[id] = arrays[trace.bindings.values[id]];
    }
  }

  Outputs run(Library& library, Reading reading) {
    Outputs outputs;
    if (reading.copy != kNone) outputs.download = device_.expect_mail();
    if (outputs.download) mailed_ = reading.copy;
    for (const Step& step : built_.plan.steps) {
      if (&step != done_as_tail_) step.library == kNone ? run_kernels(step) : run_library(library, step.library);
      if (!outputs.download && std::ranges::count(step.results, reading.result) != 0)
        outputs.download = device_.start_download(buffers_[reading.result]);
      for (const Id id : step.last_reads) buffers_[id].reset();
    }
    outputs.buffers.reserve(trace_.program.outputs.size());
    for (const Id id : trace_.program.outputs) outputs.buffers.push_back(buffers_[id]);
    return outputs;
  }

 private:
  void run_library(Library& library, Id id) {
    std::vector<DeviceArray> operands;
    for (const Id from : trace_.program[id].operands())
      operands.push_back({buffers_[from], trace_.program[from].op.type, trace_.shape(from)});
    buffers_[id] = library.run(trace_.program[id].op, operands, trace_.shape(id));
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
    const bool split = geometry.pieces > 1;
    const BufferPtr partials =
        split ? device_.allocate(step.piece_bytes * geometry.pieces * geometry.results) : nullptr;
    launch(step.kernel, geometry, partials);
    if (split && step.finish)
      launch(*step.finish, finish_geometry(geometry, target_, kernel(*step.finish).largest_group), partials);
  }

  Kernel& kernel(const KernelPlan& plan) const { return *built_.kernels[plan.number]; }

  std::uint64_t number(const Argument& argument, const Geometry& geometry) const {
    if (argument.from == From::Number) return trace_.bindings.values[argument.id];
    return argument.from == From::Extent ? trace_.shape(argument.id)[argument.axis] : geometry.*argument.field;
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
        if (!table_) table_ = filled(trace_.bindings.table);
        arguments.emplace_back(table_);
      } else if (argument.from == From::Overflow) {
        std::vector<std::uint64_t> words;
        words.reserve(plan.arguments.overflow.size());
        for (const Argument& extra : plan.arguments.overflow) words.push_back(number(extra, geometry));
        arguments.emplace_back(overflow = filled(words));
      } else {
        arguments.emplace_back(number(argument, geometry), std::max<std::size_t>(4, size_of(argument.type)));
      }
    }
    if (plan.arguments.takes_first_item) {
      device_.launch_line(kernel(plan), std::move(arguments), geometry.global, geometry.local);
    } else {
      device_.launch(kernel(plan), arguments, {{geometry.global, 1, 1}, {geometry.local, 1, 1}});
    }
  }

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

Outputs execute(Device& device, const Target& target, Library& library, const BuiltPlan& built, const Trace& trace,
                std::span<const BufferPtr> arrays, Reading reading) {
  return Execution(device, target, built, trace, arrays).run(library, reading);
}

}  // namespace steep::detail::jit
