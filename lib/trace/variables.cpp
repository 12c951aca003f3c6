// Each thread watches its last few variables in a ring.
#include "lib/trace/variables.hpp"

#include <array>
#include <utility>

namespace steep::detail {
namespace {

// Plain data, so that a global object's destructor can still assign after the thread's objects are gone.
struct Ring {
  std::array<Node*, 32> nodes;
  std::size_t next;
};
thread_local Ring ring{};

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
