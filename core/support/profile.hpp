// The timeline that STEEP_PROFILE asks for, in Chrome's trace format, and its summary.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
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

/// Times its thread, and pauses in each Blame's scope, where traces are planned, run and read. What remains is
/// recording. It needs no STEEP_PROFILE, and a thread has at most one.
class RecordingClock {
 public:
  /// `settle` runs before each pause ends, and must not throw. If it waits for the device, no later wait is timed.
  explicit RecordingClock(std::function<void()> settle);
  RecordingClock(const RecordingClock&) = delete;
  RecordingClock& operator=(const RecordingClock&) = delete;
  ~RecordingClock();

  std::int64_t nanoseconds() const;

 private:
  friend class Blame;
  void pause();
  void resume();

  std::function<void()> settle_;
  std::int64_t since_, elapsed_ = 0;
  int pauses_ = 0;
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
