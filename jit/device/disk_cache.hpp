// Built programs on disk, so that a second run builds nothing. Processes may share the folder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace steep::detail::jit {

class DiskCache {
 public:
  struct Entry {
    std::string binary, notes;
  };
  struct Usage {
    std::size_t entries = 0;
    std::uintmax_t bytes = 0;
  };
  static constexpr std::uintmax_t kDefaultCapacity = std::uintmax_t{256} << 20;

  explicit DiskCache(std::uintmax_t capacity = kDefaultCapacity) : capacity_(capacity) {}
  /// An empty path turns the cache off.
  void set_folder(const std::filesystem::path&);
  /// Makes the folder if needed. One that cannot be made, or that others can write to, gives one warning.
  bool usable() { return folder().has_value(); }

  /// Nothing if the entry is missing or damaged, or if another user could have written it.
  std::optional<Entry> find(std::string_view key);
  /// Then removes the least recently used entries above the capacity. A failure gives one warning.
  void store(std::string_view key, const Entry&);

  /// These two touch no file but the cache's own.
  static Usage usage(const std::filesystem::path& folder);
  static void shrink(const std::filesystem::path& folder, std::uintmax_t to_bytes);

 private:
  std::optional<std::filesystem::path> folder();
  void warn_once(std::string_view problem);

  std::uintmax_t capacity_;
  std::mutex mutex_;
  std::filesystem::path folder_;
  bool warned_ = false;
};

}  // namespace steep::detail::jit
