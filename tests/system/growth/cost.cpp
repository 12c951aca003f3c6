// Takes the JIT's peak memory from stats(), and the interpreter's from Linux.
#include "cost.hpp"

#include <fstream>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace steep::test {
namespace {

#ifdef __GLIBC__
// Left to itself, glibc moves large arrays into its heap after a while, where freed ones stay resident.
[[maybe_unused]] const int kMapsLargeArrays = mallopt(M_MMAP_THRESHOLD, 1 << 20);
#endif

/// False if the peak cannot be reset, or would count a sanitizer's own memory.
bool reset_resident_peak() {
#ifdef STEEP_IS_SANITIZED
  return false;
#else
#ifdef __GLIBC__
  // Otherwise new arrays could hide in pages that earlier tests have freed.
  malloc_trim(0);
#endif
  return static_cast<bool>(std::ofstream("/proc/self/clear_refs") << "5" << std::flush);
#endif
}

std::uint64_t resident_peak() {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("VmHWM:")) return std::stoull(line.substr(line.find(':') + 1)) * 1024;
  }
  return 0;
}

}  // namespace

Meter::Meter(Engine engine) : engine_(engine) {
  finish();
  reset_stats();
  const bool can_measure = engine == Engine::Jit || reset_resident_peak();
  held_before_ = can_measure ? peak_bytes() : UINT64_MAX;
}

std::uint64_t Meter::extra_bytes() const { return std::max(peak_bytes(), held_before_) - held_before_; }

std::uint64_t Meter::peak_bytes() const { return engine_ == Engine::Jit ? stats().peak_device_bytes : resident_peak(); }

}  // namespace steep::test
