// Each thread watches its small reads in a list, in the order of recording.
#include "lib/trace/small_reads.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace steep::detail {
namespace {

/// Null before the first, and again once the thread is ending.
thread_local std::vector<Watch>* reads = nullptr;
thread_local bool has_had_reads = false;

struct Reads {
  Reads() { reads = &list; }
  Reads(const Reads&) = delete;
  Reads& operator=(const Reads&) = delete;
  ~Reads() { reads = nullptr; }

  std::vector<Watch> list;
};

}  // namespace

void note_small_read(Node& node) {
  if (!std::exchange(has_had_reads, true)) thread_local Reads own;
  if (reads == nullptr) return;
  if (reads->size() == reads->capacity()) {
    std::erase_if(*reads, is_stored_or_dead);
    // As many may come as are left, so that weeding takes constant time for each.
    constexpr std::size_t kLeastRoom = 32;
    if (reads->capacity() > 4 * (reads->size() + kLeastRoom)) reads->shrink_to_fit();
    reads->reserve(2 * reads->size() + kLeastRoom);
  }
  reads->push_back(watch(node));
}

std::span<const Watch> small_reads(std::uint64_t earliest, std::uint64_t latest) {
  if (reads == nullptr || earliest > latest) return {};
  const auto order = [](const Watch& read) { return read->order; };
  return {std::ranges::lower_bound(*reads, earliest, {}, order), std::ranges::upper_bound(*reads, latest, {}, order)};
}

}  // namespace steep::detail
