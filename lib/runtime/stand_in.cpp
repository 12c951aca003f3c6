// The interpreter races the rehearsal, so a wrong estimate costs little: whichever ends first gives the results.
#include "lib/runtime/stand_in.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <thread>

#include "core/ir/cost.hpp"
#include "core/support/counters.hpp"
#include "core/support/interruption.hpp"
#include "core/support/log.hpp"
#include "core/support/lru_cache.hpp"
#include "core/support/parallel.hpp"
#include "core/support/settings.hpp"
#include "lib/runtime/rehearsals.hpp"
#include "lib/runtime/schedule.hpp"
#include "lib/runtime/storage.hpp"

namespace steep::detail {
namespace {

// Over the whole programs of the benchmarks, the interpreter does 2 to 10 billion units of work a second.
constexpr double kWorkInSecond = 4e9;
// Few builds take longer, so with more work the interpreter would lose the race.
constexpr double kMostStandInWork = 2 * kWorkInSecond;
// The shortest build takes ten times as long. It is not started for so little, until the job comes again.
constexpr double kLeastWorkToBuild = 0.01 * kWorkInSecond;
// Inputs may be downloaded for the interpreter, and are copied for a rehearsal. This many bytes take as long as a
// build.
constexpr std::size_t kMostStandInBytes = std::size_t{256} << 20;

/// What has happened to a Program so far.
struct Sighting {
  explicit Sighting(std::uint64_t number) : first_stand_in(number) {}
  std::uint64_t first_stand_in;  ///< the number that a stand-in would have had when it first came
  std::thread::id thread = std::this_thread::get_id();
  std::atomic<bool> is_requested{false};  ///< its kernels were at hand, or it has been sent to a rehearsal
};

/// By the Program's hash, since a collision costs only time. Never destroyed, since a global's destructor may evaluate.
LruCache<std::size_t, Sighting>& sightings() {
  static auto& instance = *new LruCache<std::size_t, Sighting>(4096);
  return instance;
}

std::atomic<std::uint64_t> stand_ins{0};

Rehearsal rehearsal_of(const JitPtr& jit, const Job& job, const Node* read) {
  // A job with loans runs without an early download, which changes a kernel.
  Rehearsal rehearsal{jit, job.trace, {}, job.lent.empty() ? job.position_of(read) : std::nullopt};
  rehearsal.inputs.reserve(job.inputs.size());
  for (const auto& input : job.inputs) {
    HostMemory copy = allocate_host(input->bytes());
    copy_bytes(copy.get(), input->on_host().get(), input->bytes());
    rehearsal.inputs.push_back({std::move(copy), input->bytes()});
  }
  return rehearsal;
}

/// Leaves its arrays so that the scheduler decides later jobs as if the JIT had run this one.
class AsIfOnDevice {
 public:
  explicit AsIfOnDevice(const Job& job) {
    for (const auto& input : job.inputs) {
      if (input->is_only_on_device()) arrays_.push_back(input);
    }
  }
  AsIfOnDevice(const AsIfOnDevice&) = delete;
  AsIfOnDevice& operator=(const AsIfOnDevice&) = delete;
  ~AsIfOnDevice() {
    for (const auto& array : arrays_) array->counts_as_on_device = true;
  }

 private:
  std::vector<std::shared_ptr<Storage>> arrays_;
};

bool may_stand_in(const jit::Engine& jit, const Job& job) {
  return job.bytes_of_arrays() + bytes_in_rehearsals() <= kMostStandInBytes &&
         std::ranges::none_of(job.inputs, [](const auto& input) { return input->ends_inline_kernel.load(); }) &&
         !only_patches_lent_host_array(job) && !stays_on_host(jit.device(), job);
}

/// Gives nothing, and the job its trace back, if `run` is interrupted or runs out of memory.
template <class Run>
std::optional<Results> attempt(Job& job, Interruptions interruptions, Run run) {
  Trace kept = job.trace;
  try {
    const UseInterruptions use(std::move(interruptions));
    return run();
  } catch (const Interrupted&) {
    job.trace = std::move(kept);
  } catch (const OutOfMemory& error) {
    log(Topic::Schedule, "{}", error.what());
    job.trace = std::move(kept);
  }
  return {};
}

std::optional<Results> run_if_at_hand(const JitPtr& jit, Job& job, const Node* read, Reach reach) {
  const auto sharing = jit->share();
  jit->device().begin_evaluation();
  return attempt(job, {.reach = reach}, [&] { return run_on_device(jit, job, read); });
}

/// The outputs of a job's own rehearsal, if it has one.
using Rehearsed = std::future<std::vector<jit::BufferPtr>>;

bool has_ended(const Rehearsed& rehearsed) {
  return rehearsed.valid() && rehearsed.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

std::optional<Results> results_of(Rehearsed rehearsed) {
  std::vector<jit::BufferPtr> buffers;
  if (has_ended(rehearsed)) buffers = rehearsed.get();
  if (buffers.empty()) return {};
  ++counters.jit_traces;
  return Results{arrays_in(std::move(buffers))};
}

/// With `races`, it stops if the job's own rehearsal ends first, or else all rehearsals. Only the first has results.
std::optional<Results> stand_in(Job& job, bool races, Rehearsed rehearsed) {
  log(Topic::Schedule, "the interpreter stands in, {}",
      races ? "while the kernels are built" : "since getting the kernels would take longer");
  const auto has_lost = [&] { return races && (!is_rehearsing() || has_ended(rehearsed)); };
  std::optional<Results> results = attempt(job, {.should_stop = has_lost}, [&] { return interpret(job); });
  if (!results) {
    log(Topic::Schedule, "the JIT takes over");
    return results_of(std::move(rehearsed));
  }
  const std::uint64_t number = ++stand_ins;
  for (const auto& array : results->arrays) {
    array->counts_as_on_device = true;
    array->last_stand_in = number;
  }
  return results;
}

}  // namespace

std::uint64_t last_stand_in_of(const Job& job) {
  std::uint64_t last = 0;
  for (const auto& input : job.inputs) last = std::max(last, input->last_stand_in);
  return last;
}

std::optional<Results> run_without_waiting(const JitPtr& jit, Job& job, const Node* read) {
  if (!allows_stand_in()) return {};
  const std::size_t hash = ProgramHash()(job.trace.program);
  std::shared_ptr<Sighting> sighting = sightings().find(hash);
  const bool is_new = !sighting;
  if (is_new) sighting = sightings().insert(hash, std::make_shared<Sighting>(stand_ins + 1));
  // A loop's next pass starts from what an earlier one gave. If a thread's job does not, that is a repeated call, and
  // after it nothing is to be built any more.
  const bool is_repeated_call =
      !is_new && sighting->thread == std::this_thread::get_id() && last_stand_in_of(job) < sighting->first_stand_in;
  if (is_repeated_call) return {};
  if (sighting->is_requested && !is_rehearsing()) return {};

  if (!may_stand_in(*jit, job)) return {};
  const double work = interpreted_work(job.trace, kMostStandInWork);
  if (work >= kMostStandInWork || !causes_of_other_bits(job.trace.program, jit.get()).empty()) return {};
  // The same programs are made in the same order whatever the disk holds, so that the next process finds them there.
  const bool wants_kernels = !is_new || work + static_cast<double>(job.bytes_of_arrays()) >= kLeastWorkToBuild ||
                             has_unknown_passes(job.trace);
  if (!is_rehearsing()) {
    if (std::optional<Results> results = run_if_at_hand(jit, job, read, wants_kernels ? Reach::Disk : Reach::Memory)) {
      sighting->is_requested = true;
      return results;
    }
  }
  const AsIfOnDevice inputs(job);
  Rehearsed rehearsed;
  if (wants_kernels && !sighting->is_requested.exchange(true)) {
    Rehearsal rehearsal = rehearsal_of(jit, job, read);
    rehearsed = rehearsal.outputs.get_future();
    rehearse(std::move(rehearsal));
  }
  return stand_in(job, wants_kernels, std::move(rehearsed));
}

void forget_stand_ins() {
  cancel_rehearsals();
  sightings().clear();
}

}  // namespace steep::detail
