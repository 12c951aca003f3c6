// Weighs a trace's work against the fixed costs of the JIT.
#include "lib/runtime/schedule.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <steep/error.hpp>

#include "core/ir/cost.hpp"
#include "core/ir/primitives.hpp"
#include "core/support/log.hpp"
#include "core/support/settings.hpp"
#include "core/support/text.hpp"
#include "jit/device/exit.hpp"
#include "jit/engine/engine.hpp"
#include "lib/runtime/storage.hpp"

namespace steep::detail {
namespace {

// The interpreter does about this much in the time of a launch and a read.
constexpr double kSmallWork = 1 << 17;
// From here on a trace is worth starting OpenCL for, by itself.
constexpr double kLargeWork = 1 << 21;
// Traces between the two start OpenCL once the interpreter has spent about as long on them as that takes.
constexpr double kWorkToStart = 1 << 28;
// For a byte to go to a GPU, and one of the result to come back.
constexpr double kWorkToMove = 2;

std::atomic<double> middling_work{0};

double new_bytes(const Job& job) {
  std::size_t bytes = 0;
  for (const auto& input : job.inputs) bytes += input->used ? 0 : input->bytes();
  return static_cast<double>(bytes);
}

/// As `a[i].read_scalar()` does, for an array on the host.
bool only_picks_host_element(const Job& job) {
  const Program& program = job.trace.program;
  const auto only_picks = [](const Instruction& each) {
    return each.op.role() == Role::Given || each.op.role() == Role::View || each.op.is<prim::Constant>() ||
           each.op.is<prim::Affine>();
  };
  return program.outputs.size() == 1 && program.axes(program.outputs[0]) == 0 && job.inputs.size() == 1 &&
         job.trace.shape(0).size() > 1 && std::ranges::all_of(program.code, only_picks) &&
         job.inputs[0]->is_on_host() && !job.inputs[0]->counts_as_on_device;
}

/// For data on the device. On a CPU the interpreter reads that in place, and so spares each such job a kernel's build.
bool is_as_quick_as_a_launch(const Job& job) {
  // The interpreter copies an array that it updates, at about this rate.
  constexpr double kBytesInUnitOfWork = 8;
  const JitPtr running = running_jit();
  return running && running->device().facts().shares_host_memory && allows_stand_in() &&
         static_cast<double>(job.bytes_of_arrays()) < kBytesInUnitOfWork * kSmallWork &&
         interpreted_work(job.trace, kSmallWork) < kSmallWork;
}

Decision insist(const Job& job, std::string_view reason) {
  JitPtr jit = require_jit();
  const std::string_view missing = jit->missing_capability(job.trace.program);
  if (!missing.empty())
    throw DeviceError(fmt::format("{} cannot run this trace: {}", jit->device().facts().name, missing));
  return {std::move(jit), reason, true};
}

Decision prefer_jit(const Job& job, std::string_view reason) {
  JitPtr jit = try_jit();
  std::string_view obstacle = jit ? jit->missing_capability(job.trace.program) : why_withdrawn();
  // A user who asks for such a device gets it.
  if (jit && jit->device().facts().emulates_graphics && current_options().device.empty())
    obstacle = "the only OpenCL device emulates a GPU, and cuts long loops short";
  if (jit && obstacle.empty()) return {std::move(jit), reason};
  if (obstacle.empty()) {
    warn_of_interpreting("no OpenCL device is usable", jit::advice_without_devices);
    return {nullptr, "no OpenCL device is usable"};
  }
  warn_of_interpreting(obstacle);
  return {nullptr, obstacle};
}

}  // namespace

void warn_of_interpreting(std::string_view cause, std::string (*advice)()) {
  static std::atomic_flag warned;
  if (warned.test_and_set()) return;
  warn(fmt::format("{}, so the interpreter runs this work, which is slower{}", cause,
                   advice == nullptr ? "" : ". " + advice()));
}

std::string causes_of_other_bits(const Program& program, const jit::Engine* jit) {
  std::vector<std::string> causes;
  program.each_operation([&](const Operation& op) {
    const Traits traits = op.traits();
    if (traits.exactness == Exactness::Fast) causes.emplace_back("Math::Fast");
    if (traits.exactness == Exactness::Users) causes.push_back(fmt::format("your function {}", traits.name));
  });
  drop_repeats(causes);
  if (jit != nullptr && !jit->device().facts().keeps_denormals) causes.emplace_back("a device that flushes denormals");
  if (jit != nullptr && !jit->device().facts().rounds_f32_exactly)
    causes.emplace_back("a device that does not round division and sqrt correctly");
  return fmt::format("{}", fmt::join(causes, ", "));
}

bool jit_may_start() { return current_engine() == Engine::Auto && !running_jit(); }

Decision schedule(const Job& job, Purpose purpose, bool feeds_own_kernel) {
  const auto any_input = [&](auto test) {
    return std::ranges::any_of(job.inputs, [&](const auto& input) { return test(*input); });
  };
  if (feeds_own_kernel) return insist(job, "it has inline OpenCL");
  // An exception from a global object's destructor would end the process, so no setting insists on the JIT then.
  if (jit::is_exiting()) return {nullptr, "the process is exiting"};
  if (any_input([](const Storage& input) { return input.ends_inline_kernel.load(); }))
    return prefer_jit(job, "it has inline OpenCL");

  const Engine engine = current_engine();
  if (engine == Engine::Interpreter) return {nullptr, "the engine is set to it"};
  if (only_picks_host_element(job)) return {nullptr, "it only picks an element that is on the host"};
  if (engine == Engine::Jit) return insist(job, "the engine is set to it");
  if (any_input([](const Storage& input) { return input.is_only_on_device(); })) {
    if (is_as_quick_as_a_launch(job)) return {nullptr, "the work is small, and the device shares the host's memory"};
    return prefer_jit(job, "its data is on the device");
  }
  const double work = interpreted_work(job.trace, kLargeWork);
  if (work < kSmallWork) return {nullptr, "the work is small and its data is on the host"};
  if (work >= kLargeWork) return prefer_jit(job, "the work is large");
  const JitPtr running = running_jit();
  if (running && !running->device().facts().shares_host_memory && work < kSmallWork + kWorkToMove * new_bytes(job))
    return {nullptr, "the work is less than moving its new data"};
  if (running || middling_work >= kWorkToStart) return prefer_jit(job, "the work is worth a launch");
  if (purpose == Purpose::Run) middling_work += work;
  return {nullptr, "the work so far is not worth starting OpenCL"};
}

}  // namespace steep::detail
