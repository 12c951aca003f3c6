// A file that exists for one test.
#pragma once

#include <unistd.h>

#include <filesystem>
#include <string>

struct ScratchFile {
  explicit ScratchFile(const std::string& name)
      : path(std::filesystem::temp_directory_path() / ("steep-release-" + std::to_string(getpid()) + '-' + name)) {}
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() {
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
  }

  const std::filesystem::path path;
};
