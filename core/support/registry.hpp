// Gives numbers to things that a trace must name in a few bytes.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <string>

#include "core/support/locks.hpp"

namespace steep::detail {

/// An entry keeps its number and its address for good, since a cached plan may name it at any later time.
template <class Entry>
class Registry {
 public:
  /// It is never destroyed, so that other threads and static objects may use it during the exit.
  static Registry& instance() {
    static auto* const registry = new Registry;
    return *registry;
  }

  /// Gives the number of the first entry with this key. An empty key equals no other.
  std::uint32_t add(const std::string& key, Entry entry) {
    const std::lock_guard lock(mutex_);
    if (const auto known = numbers_.find(key); known != numbers_.end()) return known->second;
    const auto number = static_cast<std::uint32_t>(entries_.size());
    entries_.push_back(std::move(entry));
    if (!key.empty()) numbers_[key] = number;
    return number;
  }

  const Entry& operator[](std::uint32_t number) {
    const std::lock_guard lock(mutex_);
    return entries_[number];
  }

  /// Null if there is none.
  const Entry* find(const std::string& key) {
    const std::lock_guard lock(mutex_);
    const auto known = numbers_.find(key);
    return known == numbers_.end() ? nullptr : &entries_[known->second];
  }

 private:
  ObjectMutex mutex_;
  std::deque<Entry> entries_;
  std::map<std::string, std::uint32_t> numbers_;
};

}  // namespace steep::detail
