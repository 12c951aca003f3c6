// The process-wide counts behind stats().
#pragma once

#include <atomic>
#include <cstdint>

namespace steep::detail {

struct Counters {
  using Count = std::atomic<std::uint64_t>;
  Count interpreted_traces, jit_traces, launches, kernels_built, kernels_loaded;
  Count uploads, downloads, bytes_uploaded, bytes_downloaded;
  Count device_bytes, peak_device_bytes;
};

inline constinit Counters counters{};

}  // namespace steep::detail
