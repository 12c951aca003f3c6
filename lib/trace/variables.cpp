// Each thread watches its last few variables in a ring, and its small reads in a list.
#include "lib/trace/variables.hpp"

#include <algorithm>
#include <utility>

namespace steep::detail {
namespace {

// Plain data, so that a global object's destructor can still assign after the thread's objects are gone.
struct Ring {
  std::array<Node*, 32> nodes;
  std::size_t next;
};
thread_local Ring ring{};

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

void forget(Node*& entry) {
  if (entry != nullptr) Unwatch()(std::exchange(entry, nullptr));
}

struct ClearAtExit {
  ClearAtExit() = default;
  ClearAtExit(const ClearAtExit&) = delete;
  ClearAtExit& operator=(const ClearAtExit&) = delete;
  ~ClearAtExit() {
    for (Node*& entry : ring.nodes) forget(entry);
  }
};

}  // namespace

void note_assigned(Node& node) {
  if (ring.next == 0) thread_local const ClearAtExit clear;
  Node*& entry = ring.nodes[ring.next++ % ring.nodes.size()];
  Watch watched = watch(node);
  forget(entry);
  entry = watched.release();
}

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

std::vector<NodeRef> pending_variables() {
  std::vector<NodeRef> pending;
  pending.reserve(ring.nodes.size());
  for (std::size_t age = 0; age < ring.nodes.size(); ++age) {
    Node*& entry = ring.nodes[(ring.next + age) % ring.nodes.size()];
    if (entry == nullptr) continue;
    NodeRef node = entry->is_stored() || entry->handles() == 0 ? nullptr : try_ref(*entry);
    if (node) {
      pending.push_back(std::move(node));
    } else {
      forget(entry);
    }
  }
  return pending;
}

}  // namespace steep::detail
