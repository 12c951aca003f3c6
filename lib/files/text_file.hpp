// Reads a file through zlib, which unpacks gzip and passes any other bytes through.
#pragma once

#include <zlib.h>

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>

#include "lib/files/input.hpp"

namespace steep::detail {

/// zlib reads ahead, and compares the checksum only at the end. So this suits a parser that reads all of its input.
class TextFile {
 public:
  /// `file` gives the name for messages, and the size on disk. It must outlive this object.
  TextFile(const std::filesystem::path& path, const Input& file);

  /// Gives fewer bytes than `count` only at the end. Throws FileError if the gzip data is cut short or damaged.
  std::size_t read(char* out, std::size_t count);

  /// Reads the rest of a compressed file, so that any damage in it is thrown.
  void check_rest();

 private:
  void warn_of_growth(std::size_t added);

  const Input& file_;
  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> handle_;
  std::size_t bytes_read_ = 0;
};

}  // namespace steep::detail
