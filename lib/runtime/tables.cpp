// A short list, with the most recently used entry first. No array is made or destroyed under its lock.
#include "lib/runtime/tables.hpp"

#include <algorithm>
#include <list>
#include <mutex>

#include "lib/trace/node.hpp"

namespace steep::detail {
namespace {

// The newest entry stays whatever its size.
constexpr std::size_t kMostTableBytes = std::size_t{128} << 20, kMostTables = 64;

struct Tables {
  struct Entry {
    std::string name;
    std::vector<Value> arrays;
  };

  /// It is never destroyed, since the device may be gone by then.
  static Tables& instance() {
    static auto& tables = *new Tables;
    return tables;
  }

  ObjectMutex mutex;
  std::list<Entry> entries;
};

}  // namespace

std::vector<Value> cached_tables(const std::string& name, const std::function<std::vector<Value>()>& make) {
  auto& [mutex, entries] = Tables::instance();
  {
    const std::lock_guard lock(mutex);
    const auto found = std::ranges::find(entries, name, &Tables::Entry::name);
    if (found != entries.end()) {
      entries.splice(entries.begin(), entries, found);
      return found->arrays;
    }
  }
  std::vector<Value> arrays = make();
  std::list<Tables::Entry> dropped;
  const std::lock_guard lock(mutex);
  entries.push_front({name, arrays});
  auto end = entries.begin();
  for (std::size_t count = 0, bytes = 0; end != entries.end() && count < kMostTables; ++count, ++end) {
    for (const Value& array : end->arrays) bytes += array.node().bytes();
    if (count > 0 && bytes > kMostTableBytes) break;
  }
  dropped.splice(dropped.end(), entries, end, entries.end());
  return arrays;
}

void forget_tables() {
  std::list<Tables::Entry> dropped;
  const std::lock_guard lock(Tables::instance().mutex);
  dropped.swap(Tables::instance().entries);
}

}  // namespace steep::detail
