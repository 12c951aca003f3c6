// The interpreter races the build, so a wrong estimate costs little: if the kernels are ready first, the JIT takes
// over.
#include "lib/runtime/stand_in.hpp"

#include <algorithm>
#include <atomic>

#include "core/ir/cost.hpp"
#include "core/support/interruption.hpp"
#include "core/support/log.hpp"
#include "core/support/lru_cache.hpp"
#include "core/support/parallel.hpp"
#include "core/support/settings.hpp"
#include "lib/runtime/rehearsals.hpp"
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

/// Of a Program whose kernels were not at hand.
struct Sighting {
  explicit Sighting(std::uint64_t number) : first_stand_in(number) {}
  std::uint64_t first_stand_in;
  std::atomic<bool> is_rehearsed{false};
};

/// By the Program's hash, since a collision costs only time. Never destroyed, since a global's destructor may evaluate.
LruCache<std::size_t, Sighting>& sightings() {
  static auto& instance = *new LruCache<std::size_t, Sighting>(4096);
  return instance;
}

std::atomic<std::uint64_t> stand_ins{0};

std::size_t bytes_of_arrays(const Job& job) {
  std::size_t bytes = 0;
  for (const auto& input : job.inputs) bytes += input->bytes();
  for (const NodeRef& output : job.outputs) bytes += output->bytes();
  return bytes;
}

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

}  // namespace

bool may_stand_in(const Decision& decision, const Job& job) {
  return !decision.insisted && current_engine() == Engine::Auto &&
         bytes_of_arrays(job) + bytes_in_rehearsals() <= kMostStandInBytes &&
         std::ranges::none_of(job.inputs, [](const auto& input) { return input->ends_inline_kernel.load(); });
}

std::uint64_t last_stand_in_of(const Job& job) {
  std::uint64_t last = 0;
  for (const auto& input : job.inputs) last = std::max(last, input->last_stand_in);
  return last;
}

std::optional<Results> stand_in(const JitPtr& jit, Job& job, const Node* read) {
  if (!causes_of_other_bits(job.trace.program, jit.get()).empty()) return {};
  const double work = interpreted_work(job.trace, kMostStandInWork);
  if (work >= kMostStandInWork) return {};

  const std::uint64_t number = ++stand_ins;
  const std::shared_ptr<Sighting> sighting =
      sightings().insert(ProgramHash()(job.trace.program), std::make_shared<Sighting>(number));
  const bool is_new = sighting->first_stand_in == number;
  // A loop's next pass starts from what an earlier one gave. A job that does not is a repeated call, after which
  // nothing is to be built any more.
  if (!is_new && last_stand_in_of(job) < sighting->first_stand_in) return {};
  // Its rehearsal has ended without its kernels.
  if (sighting->is_rehearsed && !is_rehearsing()) return {};

  const AsIfOnDevice inputs(job);
  const bool wants_kernels = !is_new || work + static_cast<double>(bytes_of_arrays(job)) >= kLeastWorkToBuild;
  if (wants_kernels && !sighting->is_rehearsed.exchange(true)) rehearse(rehearsal_of(jit, job, read));
  log(Topic::Schedule, "the interpreter stands in, {}",
      wants_kernels ? "while the kernels are built" : "since building the kernels would take far longer");
  const UseInterruptions race({.should_stop = [wants_kernels] { return wants_kernels && !is_rehearsing(); }});
  Results results = interpret(job);
  for (const auto& array : results.arrays) {
    array->counts_as_on_device = true;
    array->last_stand_in = number;
  }
  return results;
}

void forget_stand_ins() {
  cancel_rehearsals();
  sightings().clear();
}

}  // namespace steep::detail
