// An attempt that throws has changed no node and no input, so the next one starts afresh.
#include "lib/runtime/run.hpp"

#include "core/support/log.hpp"
#include "jit/device/compiler.hpp"
#include "lib/runtime/rehearsals.hpp"
#include "lib/runtime/stand_in.hpp"

namespace steep::detail {
namespace {

constexpr std::size_t kMostThrift = 4;

Results run_with_jit(const JitPtr& jit, Job& job, std::span<Node* const> roots, const Node* read) {
  jit::Engine& engine = *jit;
  auto sharing = engine.share();
  if (only_patches_lent_host_array(job)) return interpret(job);
  engine.device().begin_evaluation();
  for (std::size_t thrift = 2; !stays_on_host(engine.device(), job); thrift *= 2) {
    try {
      return run_on_device(jit, job, read);
    } catch (const jit::CompilerOutOfMemory&) {
      throw;
    } catch (const OutOfMemory& error) {
      // What a gradient needs beside its tapes is only an estimate.
      const bool may_keep_less = job.has_gradient() && thrift <= kMostThrift;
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

}  // namespace

Results run_job(const Decision& decision, Job& job, std::span<Node* const> roots, Destination destination) {
  if (!decision.jit) return interpret(job);
  try {
    const Node* const read = destination == Destination::Host ? roots[0] : nullptr;
    if (std::optional<Results> results =
            decision.insisted ? std::nullopt : run_without_waiting(decision.jit, job, read))
      return std::move(*results);
    wait_for_rehearsals();
    return run_with_jit(decision.jit, job, roots, read);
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
