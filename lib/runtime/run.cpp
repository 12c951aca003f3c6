// An attempt that throws has changed no node and no input, so the next one starts afresh.
#include "lib/runtime/run.hpp"

#include <algorithm>

#include "core/support/interruption.hpp"
#include "core/support/log.hpp"
#include "jit/device/compiler.hpp"
#include "lib/runtime/rehearsals.hpp"
#include "lib/runtime/stand_in.hpp"
#include "lib/runtime/storage.hpp"

namespace steep::detail {
namespace {

constexpr std::size_t kMostThrift = 4;

/// Until a result has reached the host, a lost device takes it along. So if the job could run again without the device,
/// its nodes must keep their operands for that long.
void await_if_repeatable(const Job& job, Results& results, const Node& read) {
  if (!std::ranges::all_of(job.inputs, &Storage::is_on_host)) return;
  const std::optional<std::size_t> array = job.position_of(&read);
  const Node* const code = read.is_stored() || !array ? read.fault : job.fault_of(*array);
  if (array && results.download)
    results.arrays[*array]->keep_host_copy(std::exchange(results.download, nullptr)->finish(results.read));
  for (const std::optional<std::size_t> k : {array, job.position_of(code)}) {
    if (k) results.arrays[*k]->await();
  }
}

Results run_with_jit(const JitPtr& jit, Job& job, std::span<Node* const> roots, Destination destination) {
  jit::Engine& engine = *jit;
  auto sharing = engine.share();
  if (only_patches_lent_host_array(job)) return interpret(job);
  engine.device().begin_evaluation();
  for (std::size_t thrift = 2; !stays_on_host(engine.device(), job); thrift *= 2) {
    try {
      Results results = run_on_device(jit, job, destination == Destination::Host ? roots[0] : nullptr);
      if (destination == Destination::Host && !results.has_overwritten_input)
        await_if_repeatable(job, results, *roots[0]);
      return results;
    } catch (const jit::CompilerOutOfMemory&) {
      throw;
    } catch (const OutOfMemory& error) {
      // What a gradient needs beside its tapes is only an estimate.
      const bool may_keep_less = !job.notes.empty() && thrift <= kMostThrift;
      log(Topic::Schedule, "{}; trying {}", error.what(), may_keep_less ? "a gradient that keeps less" : "tiles");
      make_again(job, roots, may_keep_less ? thrift : 1);
      if (!may_keep_less) break;
    }
  }
  try {
    return run_from_host(engine, job);
  } catch (const OutOfMemory& error) {
    log(Topic::Schedule, "{}; trying again, with no other thread's work on the device", error.what());
  }
  sharing.unlock();
  const auto alone = engine.reserve();
  return run_from_host(engine, job);
}

/// Nothing if the job has to wait for its kernels. It is then ready to run.
std::optional<Results> run_without_waiting(const JitPtr& jit, Job& job, std::span<Node* const> roots,
                                           Destination destination) {
  if (!is_rehearsing()) {
    try {
      const UseInterruptions impatience({.stops_before_compiling = true});
      return run_with_jit(jit, job, roots, destination);
    } catch (const Interrupted&) {
      make_again(job, roots);
    }
  }
  try {
    return stand_in(jit, job, destination == Destination::Host ? roots[0] : nullptr);
  } catch (const Interrupted&) {
    log(Topic::Schedule, "the kernels are ready, so the JIT takes over");
  } catch (const OutOfMemory& error) {
    log(Topic::Schedule, "{}, so the JIT takes over", error.what());
  }
  make_again(job, roots);
  return {};
}

}  // namespace

Results run_job(const Decision& decision, Job& job, std::span<Node* const> roots, Destination destination) {
  if (!decision.jit) return interpret(job);
  try {
    if (may_stand_in(decision, job)) {
      if (std::optional<Results> results = run_without_waiting(decision.jit, job, roots, destination))
        return std::move(*results);
    }
    wait_for_rehearsals();
    return run_with_jit(decision.jit, job, roots, destination);
  } catch (const Error& error) {
    const bool lost = decision.jit->device().check_lost();
    const bool cannot_compile = dynamic_cast<const jit::CompilerOutOfMemory*>(&error) != nullptr;
    const bool too_many_arrays = dynamic_cast<const jit::TooManyArrays*>(&error) != nullptr;
    if (decision.insisted || !(lost || cannot_compile || too_many_arrays)) throw;
    if (lost) {
      warn(fmt::format("{}; the device is lost", error.what()));
    } else if (cannot_compile) {
      warn_of_interpreting(error.what());
    }
    log(Topic::Schedule, "the interpreter takes over, because {}", error.what());
  }
  make_again(job, roots);
  return interpret(job);
}

}  // namespace steep::detail
