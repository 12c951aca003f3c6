// What a parser reads from, and how it refuses what it finds.
#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <functional>
#include <steep/error.hpp>
#include <string>
#include <string_view>

namespace steep::detail {

struct Input {
  /// Starts each message.
  std::string name;
  /// Fills a buffer, and gives fewer bytes than `count` only at the end.
  std::function<std::size_t(char* out, std::size_t count)> read;
  /// The size on disk, which bounds the memory that is reserved ahead of the data. It is 0 if unknown, as for a pipe.
  std::size_t bytes = 0;

  [[noreturn]] void fail(std::string_view cause) const { throw FileError(fmt::format("{}: {}", name, cause)); }
};

/// Text from a file, in quotes, made short and safe to print.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 40;
  std::string shown = "'";
  for (const char c : text.substr(0, kLongest))
    shown += c >= ' ' && c <= '~' ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
  return shown + (text.size() > kLongest ? "...'" : "'");
}

}  // namespace steep::detail
