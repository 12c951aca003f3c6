// The budget is most of `memory_limit`, or else half of the memory in which the trace will keep its values.
#include "lib/runtime/gradient_memory.hpp"

#include <unistd.h>

#include "core/support/settings.hpp"
#include "jit/engine/engine.hpp"
#include "lib/runtime/context.hpp"
#include "lib/trace/keep.hpp"

namespace steep::detail {

passes::Budget budget_of_gradient(std::size_t wanted, std::size_t in_use) {
  // A larger array would give every kernel of its trace 64-bit indices.
  constexpr std::size_t kLargestTape = kMostNarrow * sizeof(float);
  const std::size_t limit = current_options().memory_limit;
  if (limit == 0 && wanted <= kMostPinnedBytes) return {};
  const passes::Budget host{static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))};
  passes::Budget budget = host;
  const bool may_need_device = current_engine() != Engine::Interpreter && wanted > kMostPinnedBytes;
  if (const JitPtr jit = may_need_device ? try_jit() : nullptr)
    budget = {jit->device().memory_limit(), std::min(jit->device().facts().largest_buffer, kLargestTape)};
  if (limit != 0) budget = budget.with(std::min(budget.bytes, limit));
  // The rest is for temporaries, and without a limit also for the user's other arrays.
  const auto half_of_free = [&](passes::Budget all) { return all.with(all.without(in_use).bytes / 2); };
  // Such a trace runs in tiles, which leave all that it keeps on the host.
  if (in_use > budget.bytes) return half_of_free(host);
  if (limit == 0) return half_of_free(budget);
  budget = budget.without(in_use);
  return budget.without(budget.bytes / 8);
}

}  // namespace steep::detail
