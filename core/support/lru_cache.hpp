// A map that forgets its least recently used entries, and that threads may share.
#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace steep::detail {

template <class Key, class Item, class Hash = std::hash<Key>>
class LruCache {
 public:
  explicit LruCache(std::size_t capacity) : capacity_(capacity) {}

  /// Null on a miss.
  std::shared_ptr<Item> find(const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(key);
    return found == entries_.end() ? nullptr : touch(found->second);
  }

  /// Gives the item that the key now has, which is an earlier one if another thread came first.
  std::shared_ptr<Item> insert(const Key& key, std::shared_ptr<Item> item) {
    const std::lock_guard lock(mutex_);
    const auto [entry, added] = entries_.try_emplace(key);
    if (!added) return touch(entry->second);
    entry->second = {item, ages_.insert(ages_.end(), &entry->first)};
    if (entries_.size() > capacity_) {
      entries_.erase(entries_.find(*ages_.front()));
      ages_.pop_front();
    }
    return item;
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    ages_.clear();
    entries_.clear();
  }

 private:
  struct Entry {
    std::shared_ptr<Item> item;
    typename std::list<const Key*>::iterator age;
  };

  std::shared_ptr<Item> touch(const Entry& entry) {
    ages_.splice(ages_.end(), ages_, entry.age);
    return entry.item;
  }

  std::size_t capacity_;
  std::mutex mutex_;
  std::unordered_map<Key, Entry, Hash> entries_;
  std::list<const Key*> ages_;
};

}  // namespace steep::detail
