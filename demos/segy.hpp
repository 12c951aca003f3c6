// Reads and writes whole SEG-Y files, through segyio. In a build without it, both throw.
#pragma once

#include <steep/steep.hpp>
#include <string>
#include <vector>

namespace demo::segy {

/// What a trace's header says, with its scalars applied. Lengths are in metres, and depths are below the surface.
struct Header {
  int record = 0, channel = 0;  ///< from 1, or 0 in a section
  double source_x = 0, source_depth = 0, receiver_x = 0, receiver_depth = 0, cdp_x = 0;
  int delay = 0;     ///< of the first sample, in milliseconds
  bool live = true;  ///< neither dead nor auxiliary
};

struct File {
  /// Between two samples: in microseconds, or for depths often in millimetres. 0 if the file does not say.
  int interval = 0;
  std::vector<Header> headers = {};
  /// A column for each trace.
  steep::Arrayf32 samples = {};
};

/// The most samples in a trace, and the longest interval, that revision 1 holds.
inline constexpr int kMostInTwoBytes = 32767;

/// Throws a FileError that names the file.
[[noreturn]] void refuse(const std::string& path, const std::string& problem);

/// Takes IBM floats, IEEE floats and integers, in either byte order. Every sample is finite.
File read(const std::string& path);

/// Writes revision 1, with IEEE floats. `description` starts the textual header.
void write(const std::string& path, const File& file, const std::vector<std::string>& description);

}  // namespace demo::segy
