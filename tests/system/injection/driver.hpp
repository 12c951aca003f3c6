// Stands between Steep and the OpenCL loader, to make calls fail and to imitate other drivers.
#pragma once

#include <cstddef>
#include <ostream>
#include <string>

namespace steep::test::driver {

enum class Call { Allocation, Build, Launch, Transfer, Wait };
enum class Failure {
  Once,
  Twice,    ///< and the next call of its kind, which gets past a retry
  Lost,     ///< and every later call, until `heal`
  Lasting,  ///< and every later call of its kind, until `disarm`
};

/// Makes the n-th call of a kind fail, counting from 1 and from now.
void fail(Call, std::size_t n, Failure);
/// Whether any call has failed since `fail`.
bool has_failed();
/// Fails no more calls, but those on a lost device. Gives whether any failed.
bool disarm();
void lose_device();
void heal();

/// References that the process holds.
struct Held {
  long buffers = 0, programs = 0, kernels = 0, events = 0, queues = 0;
  bool operator==(const Held&) const = default;
};
Held held();
std::string to_string(const Held&);
inline void PrintTo(const Held& counts, std::ostream* out) { *out << to_string(counts); }

/// What other drivers do, or are allowed to. Set these before OpenCL starts.
struct Quirks {
  bool no_f64 = false, no_long_atomics = false, language_1_1 = false;
  bool copies_host_pointers = false;  ///< a CL_MEM_USE_HOST_PTR buffer has memory of its own
  bool writes_late = false;           ///< a blocking write lands only when something needs its queue
  int silent_build_failures = 0;      ///< so many builds fail with nothing in their logs
  bool builds_throw = false;          ///< std::bad_alloc escapes from the compiler
  bool skips_launches = false;
  bool only_pocl = false;                                ///< other platforms are hidden
  bool first_is_gpu = false, first_is_llvmpipe = false;  ///< of the first device that is asked about
};
inline Quirks quirks;

/// The work items of the launches that were skipped.
struct Launched {
  std::size_t most_items = 0, all_items = 0;
};
Launched launched();

}  // namespace steep::test::driver
