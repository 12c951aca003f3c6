// Turns zlib's failures into FileErrors, and warns of a small file that unpacks to a vast one.
#include "lib/files/text_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <future>
#include <new>
#include <string_view>
#include <system_error>
#include <vector>

#include "core/support/log.hpp"

namespace steep::detail {
namespace {

/// A signal handler can interrupt a wait for a pipe, and zlib then fails and drops what it had read. So the wait is on
/// a thread that takes no signals. The program's handlers still run, on its own threads.
std::size_t read_from_pipe(gzFile pipe, char* out, std::size_t count) {
  const auto read = [&] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    return gzfread(out, 1, count, pipe);
  };
  return std::async(std::launch::async, read).get();
}

}  // namespace

TextFile::TextFile(const std::filesystem::path& path, const Input& file)
    : file_(file), path_(path.string()), handle_(gzopen(path_.c_str(), "rbe"), gzclose) {
  if (!handle_) file_.fail("cannot read: " + std::generic_category().message(errno));
}

std::size_t TextFile::read(char* out, std::size_t count) {
  const std::size_t added =
      file_.bytes == 0 ? read_from_pipe(handle_.get(), out, count) : gzfread(out, 1, count, handle_.get());
  int status = Z_OK;
  std::string_view cause = gzerror(handle_.get(), &status);
  if (status == Z_OK) {
    warn_of_growth(added);
    return added;
  }
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status == Z_BUF_ERROR) file_.fail("the file is cut short: it ends inside its gzip data");
  if (const std::string prefix = path_ + ": "; cause.starts_with(prefix)) cause.remove_prefix(prefix.size());
  file_.fail(fmt::format("{}: {}", status == Z_ERRNO ? "cannot read" : "the gzip data is damaged", cause));
}

void TextFile::check_rest() {
  // A pipe has no size, and may never end.
  if (file_.bytes == 0 || gzdirect(handle_.get()) != 0) return;
  std::vector<char> block(std::size_t{1} << 16);
  while (read(block.data(), block.size()) == block.size()) continue;
}

void TextFile::warn_of_growth(std::size_t added) {
  // gzip can shrink text 1,032 times. It shrinks the public matrices of the tests by less than 10.
  constexpr std::size_t kUsualGrowth = 100;
  constexpr std::size_t kHarmlessBytes = std::size_t{64} << 20;
  const std::size_t expected = std::max(kHarmlessBytes, kUsualGrowth * file_.bytes);
  const bool was_within = bytes_read_ <= expected;
  bytes_read_ += added;
  if (file_.bytes == 0 || !was_within || bytes_read_ <= expected) return;
  warn(fmt::format("{}: its {} bytes unpack to more than {}, so reading it may take much time and memory", file_.name,
                   file_.bytes, expected));
}

}  // namespace steep::detail
