// Each thread keeps the memory of the nodes that it frees. A host loop then records without the allocator,
// and without the page faults of a heap that grows and shrinks at every read.
#include <algorithm>
#include <memory>
#include <new>
#include <numeric>
#include <utility>

#include "lib/trace/node.hpp"

namespace steep::detail {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr std::size_t kMostSpare = 0;
#else
constexpr std::size_t kMostSpare = std::size_t{1} << 18;
#endif

// The end of a long trace frees its nodes in a jumbled order. The next is several times faster to walk if it lies in
// memory as it was recorded, so this many or more are put in order before they are used again.
constexpr std::size_t kLeastSorted = 4096;

// Plain data, because a global array may die after the thread's objects have.
thread_local void** spares = nullptr;
thread_local std::size_t spare_count = 0, spare_room = 0;
thread_local std::size_t sorted_count = 0;  // at the start of the list
thread_local bool started = false;

struct SpareList {
  SpareList() {
    spares = list.get();
    spare_room = kMostSpare;
  }
  SpareList(const SpareList&) = delete;
  SpareList& operator=(const SpareList&) = delete;
  ~SpareList() {
    spare_room = 0;
    while (spare_count > 0) ::operator delete(spares[--spare_count]);
  }

  std::unique_ptr<void*[]> list = std::make_unique_for_overwrite<void*[]>(kMostSpare);
};

/// By falling address. A radix sort of the bits that tell nearby nodes apart takes a tenth of the time of std::sort.
void put_in_order(std::span<void*> nodes) {
  constexpr unsigned kBits = 10, kLowestBit = 8;
  std::vector<void*> scratch(nodes.size());
  const auto distribute = [](std::span<void* const> from, std::span<void*> to, unsigned shift) {
    const auto digit = [&](void* node) {
      return ~reinterpret_cast<std::uintptr_t>(node) >> shift & ((1U << kBits) - 1);
    };
    std::array<std::size_t, (1U << kBits) + 1> starts{};
    for (void* const node : from) ++starts[digit(node) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (void* const node : from) to[starts[digit(node)]++] = node;
  };
  distribute(nodes, scratch, kLowestBit);
  distribute(scratch, nodes, kLowestBit + kBits);
}

}  // namespace

void* Node::operator new(std::size_t size) {
  if (spare_count > 0) {
    if (spare_count >= sorted_count + kLeastSorted) {
      put_in_order(std::span(spares, spare_count).subspan(sorted_count));
      sorted_count = spare_count;
    }
    sorted_count = std::min(sorted_count, --spare_count);
    constexpr std::size_t kAhead = 4;
    if (spare_count >= kAhead) prefetch(static_cast<Node*>(spares[spare_count - kAhead]));
    return spares[spare_count];
  }
  if (!std::exchange(started, true)) thread_local const SpareList list;
  return ::operator new(size);
}

void Node::operator delete(void* memory) {
  if (spare_count >= spare_room) return ::operator delete(memory);
  spares[spare_count++] = memory;
}

}  // namespace steep::detail
