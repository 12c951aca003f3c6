// Fills a new file beside the old one, waits for the disk, and renames it.
#include "lib/files/replace.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <steep/error.hpp>
#include <system_error>

#include "core/support/text.hpp"

namespace steep::detail {
namespace {

namespace fs = std::filesystem;
using Parts = std::initializer_list<std::string_view>;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

void require(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

File open_file(const fs::path& path, const char* mode) {
  File file(std::fopen(path.c_str(), mode));
  require(file != nullptr);
  return file;
}

void write_all(const File& file, Parts parts) {
  for (const std::string_view part : parts)
    require(part.empty() || std::fwrite(part.data(), 1, part.size(), file.get()) == part.size());
  require(std::fflush(file.get()) == 0);
}

void replace(fs::path path, Parts parts) {
  // This throws for a cycle of links.
  const fs::file_status old = fs::status(path);
  if (fs::exists(old) && !fs::is_regular_file(old)) return write_all(open_file(path, "wbe"), parts);
  // A rename needs no right to write to the file that it replaces.
  if (fs::exists(old)) require(access(path.c_str(), W_OK) == 0);
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);

  const fs::path temporary = path.parent_path() / fmt::format(".steep-{}-{:08x}", getpid(), std::random_device()());
  // No one may open the new file who could not open the old one.
  const int descriptor =
      open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, fs::exists(old) ? 0600 : 0666);
  require(descriptor >= 0);
  try {
    const File file(fdopen(descriptor, "wb"));
    if (!file) close(descriptor);
    require(file != nullptr);
    if (fs::exists(old)) fs::permissions(temporary, old.permissions());
    write_all(file, parts);
    require(fsync(fileno(file.get())) == 0);
    fs::rename(temporary, path);
  } catch (...) {
    std::remove(temporary.c_str());
    throw;
  }
}

}  // namespace

void replace_file(const fs::path& path, Parts parts) {
  try {
    replace(path, parts);
  } catch (const std::system_error& error) {
    throw FileError(fmt::format("{}: cannot write: {}", printable(path.string()), error.code().message()));
  }
}

}  // namespace steep::detail
