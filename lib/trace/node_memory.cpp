// Each thread keeps the memory of the nodes that it frees. A host loop then records without the allocator,
// and without the page faults of a heap that grows and shrinks at every read.
#include <new>
#include <utility>

#include "lib/trace/node.hpp"

namespace steep::detail {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr std::size_t kMostSpare = 0;
#else
constexpr std::size_t kMostSpare = std::size_t{1} << 16;
#endif

struct Spare {
  Spare* next;
};

// Plain data, because a global array may die after the thread's objects have.
thread_local Spare* first_spare = nullptr;
thread_local std::size_t spare_room = 0;
thread_local bool started = false;

struct SpareList {
  SpareList() { spare_room = kMostSpare; }
  SpareList(const SpareList&) = delete;
  SpareList& operator=(const SpareList&) = delete;
  ~SpareList() {
    spare_room = 0;
    while (first_spare != nullptr) ::operator delete(std::exchange(first_spare, first_spare->next));
  }
};

}  // namespace

void* Node::operator new(std::size_t size) {
  if (first_spare != nullptr) {
    ++spare_room;
    Spare* const spare = std::exchange(first_spare, first_spare->next);
    __builtin_prefetch(first_spare, 1);
    return spare;
  }
  if (!std::exchange(started, true)) thread_local const SpareList list;
  return ::operator new(size);
}

void Node::operator delete(void* memory) {
  if (spare_room == 0) return ::operator delete(memory);
  --spare_room;
  first_spare = new (memory) Spare{first_spare};
}

}  // namespace steep::detail
