// The .cl files and Random123 headers that the build embeds in the library.
#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace steep::detail::jit {

struct EmbeddedFile {
  std::string_view name;  ///< without its folder
  std::string_view text;  ///< of a .cl file, without its comments and blank lines
};

std::span<const EmbeddedFile> embedded_files();

inline std::optional<std::string_view> embedded_file(std::string_view name) {
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.name == name) return file.text;
  }
  return {};
}

}  // namespace steep::detail::jit
