// An entry is one file: a checksum, then the whole key, the notes and the binary, each after its length.
#include "jit/device/disk_cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include "core/support/hash.hpp"
#include "core/support/log.hpp"

namespace steep::detail::jit {
namespace {

namespace fs = std::filesystem;

// It is hashed into each name, so entries of another layout are never opened.
constexpr std::string_view kLayout = "steep kernel cache 2\n";
constexpr std::string_view kExtension = ".steep-kernel";
constexpr std::size_t kNumberDigits = 16;

/// It guards against accidents; the folder's permissions guard against other users.
std::string digest(std::string_view text) {
  const std::uint64_t seed = hash_bytes(kLayout.data(), kLayout.size());
  return fmt::format("{:016x}", hash_bytes(text.data(), text.size(), seed));
}

fs::path entry_path(const fs::path& folder, std::string_view key) {
  return folder / (digest(key) + std::string(kExtension));
}

std::string_view take_field(std::string_view& text) {
  const std::size_t length = std::stoull(std::string(text.substr(0, kNumberDigits)), nullptr, 16);
  const std::string_view field = text.substr(kNumberDigits, length);
  text.remove_prefix(kNumberDigits + field.size());
  return field;
}

struct File {
  fs::file_time_type used;
  std::uintmax_t bytes;
  fs::path path;
};

/// Entries, and what a process that was killed while writing left behind.
std::vector<File> own_files(const fs::path& folder) {
  std::vector<File> files;
  std::error_code error;
  for (fs::directory_iterator at(folder, error); !error && at != fs::directory_iterator(); at.increment(error)) {
    if (at->path().filename().string().find(kExtension) != kNumberDigits) continue;
    std::error_code gone;
    const File file{at->last_write_time(gone), at->file_size(gone), at->path()};
    if (!gone) files.push_back(file);
  }
  return files;
}

/// Empty if no other user can have put code there.
std::string_view distrust(const struct stat& status) {
  if (status.st_uid != geteuid()) return "it belongs to another user";
  return (status.st_mode & (S_IWGRP | S_IWOTH)) != 0 ? "others can write to it" : "";
}

/// Empty if the folder is fit to hold code that will be run.
std::string prepare_folder(const fs::path& folder) {
  // What is missing is private from the start, because another process may look at it at any moment.
  struct stat status{};
  fs::path so_far;
  for (const fs::path& part : folder) {
    so_far /= part;
    if (stat(so_far.c_str(), &status) == 0) continue;
    if ((mkdir(so_far.c_str(), S_IRWXU) != 0 && errno != EEXIST) || stat(so_far.c_str(), &status) != 0)
      return std::generic_category().message(errno);
  }
  return std::string(S_ISDIR(status.st_mode) ? distrust(status) : "it is not a folder");
}

/// Empty unless it is a file of this user's alone. That holds even if the folder was swapped since it was checked.
std::string read_own_file(const fs::path& path, std::uintmax_t most_bytes) {
  const int file = open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return {};
  const std::unique_ptr<const int, void (*)(const int*)> closing(&file, [](const int* open) { close(*open); });
  struct stat status{};
  if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || !distrust(status).empty() ||
      std::cmp_greater(status.st_size, most_bytes)) {
    return {};
  }
  std::string text(static_cast<std::size_t>(status.st_size), '\0');
  return read(file, text.data(), text.size()) == status.st_size ? text : "";
}

}  // namespace

void DiskCache::set_folder(const fs::path& folder) {
  // The program may change its working folder. An empty path stays empty.
  std::error_code ignored;
  fs::path absolute = fs::absolute(folder, ignored);
  const std::lock_guard lock(mutex_);
  if (absolute == folder_) return;
  folder_ = std::move(absolute);
  warned_ = false;
}

void DiskCache::warn_once(std::string_view problem) {
  if (!std::exchange(warned_, true)) warn(fmt::format("kernels are not cached in {}: {}", folder_.string(), problem));
}

std::optional<fs::path> DiskCache::folder() {
  const std::lock_guard lock(mutex_);
  if (folder_.empty()) return {};
  // Each time, because the folder may have been removed and made again by someone else.
  const std::string problem = prepare_folder(folder_);
  if (problem.empty()) return folder_;
  warn_once(problem);
  return {};
}

std::optional<DiskCache::Entry> DiskCache::find(std::string_view key) {
  const auto place = folder();
  if (!place) return {};
  const fs::path path = entry_path(*place, key);
  const std::string whole = read_own_file(path, capacity_);
  std::string_view text = whole;
  if (text.size() < kNumberDigits || text.substr(0, kNumberDigits) != digest(text.substr(kNumberDigits))) return {};
  text.remove_prefix(kNumberDigits);
  if (take_field(text) != key) return {};
  Entry entry;
  entry.notes = take_field(text);
  entry.binary = take_field(text);
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  return entry;
}

void DiskCache::store(std::string_view key, const Entry& entry) {
  const auto place = folder();
  if (!place || entry.binary.empty()) return;
  std::string text;
  for (const std::string_view field : std::array<std::string_view, 3>{key, entry.notes, entry.binary}) {
    text += fmt::format("{:016x}", field.size()).append(field);
  }
  text.insert(0, digest(text));

  // A reader sees the old file or the new one, and never a part.
  const fs::path path = entry_path(*place, key);
  std::string draft = path.string() + ".XXXXXX";
  const int file = mkostemp(draft.data(), O_CLOEXEC);
  errno = file < 0 ? errno : ENOSPC;  // a short write sets no error
  bool written = file >= 0 && write(file, text.data(), text.size()) == static_cast<ssize_t>(text.size());
  written = file >= 0 && close(file) == 0 && written && std::rename(draft.c_str(), path.c_str()) == 0;
  if (written) return shrink(*place, capacity_);
  const std::string problem = std::strerror(errno);
  if (file >= 0) std::remove(draft.c_str());
  const std::lock_guard lock(mutex_);
  warn_once(problem);
}

DiskCache::Usage DiskCache::usage(const fs::path& folder) {
  Usage total;
  for (const File& file : own_files(folder)) total = {total.entries + 1, total.bytes + file.bytes};
  return total;
}

void DiskCache::shrink(const fs::path& folder, std::uintmax_t to_bytes) {
  std::vector<File> files = own_files(folder);
  std::ranges::sort(files, std::greater(), &File::used);
  std::uintmax_t kept = 0;
  for (const File& file : files) {
    std::error_code ignored;
    const std::uintmax_t with_it = kept + std::max<std::uintmax_t>(file.bytes, 1);
    if (with_it > to_bytes) {
      fs::remove(file.path, ignored);
    } else {
      kept = with_it;
    }
  }
}

}  // namespace steep::detail::jit
