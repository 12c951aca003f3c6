// The timeline that STEEP_PROFILE asks for, in Chrome's trace format, and its summary.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <steep/detail/value.hpp>
#include <string>
#include <string_view>

namespace steep::detail::profile {

enum class Category { Record, Evaluate, Build, Transfer, Kernel };

struct Event {
  Category category{};
  std::string name;
  std::string site;  ///< the read that forced the work
  std::size_t bytes = 0;
  std::int64_t start = 0, duration = 0;  ///< in nanoseconds, on the host's clock
  int track = 0;                         ///< 0 is the device, and the others are host threads
};

inline constinit std::atomic<bool> active{false};
inline bool enabled() { return active.load(std::memory_order_relaxed); }

/// Reads STEEP_PROFILE. Throws FileError if its file cannot be written.
void configure();
/// Writes the file, and prints the summary. It is called at exit.
void report();

/// An event that starts now, for this thread's current site.
Event begin(Category, std::string_view name, std::size_t bytes = 0);
void add(Event);

/// Notes that this thread has recorded an operation.
void note_recording();

/// Names the user's line for the events in its scope, and closes the stretch of recording before it.
class Blame {
 public:
  explicit Blame(Site);
  static Site current();
  Blame(const Blame&) = delete;
  Blame& operator=(const Blame&) = delete;
  ~Blame();

 private:
  bool outermost_ = false;
};

/// Host work that lasts until the end of the scope.
class Span {
 public:
  Span(Category category, std::string_view name, std::size_t bytes = 0) : timed_(enabled()) {
    if (timed_) event_ = begin(category, name, bytes);
  }
  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;
  ~Span();

 private:
  bool timed_;
  Event event_;
};

}  // namespace steep::detail::profile
