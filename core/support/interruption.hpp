// Lets whoever starts a long evaluation end it early, from the thread that runs it.
#pragma once

#include <exception>
#include <functional>
#include <utility>

#include "core/support/embedding.hpp"

namespace steep::detail {

/// An evaluation that it ends is like any that failed: every array keeps its value. It never reaches a user.
struct Interrupted : std::exception {
  const char* what() const noexcept override { return "the evaluation was interrupted"; }
};

/// How far an evaluation goes for a program, from near to far.
enum class Reach { Memory, Disk, Compiler };

struct Interruptions {
  /// Is asked between the interpreter's chunks, and before each build and launch. It may be empty.
  std::function<bool()> should_stop = {};
  /// It stops rather than go further.
  Reach reach = Reach::Compiler;
  /// The thread is Steep's own. It calls no host language, whose lock a waiting thread may hold, and its launches and
  /// transfers are not the user's.
  bool is_background = false;
};

/// Applies to this thread while it lives.
class UseInterruptions {
 public:
  explicit UseInterruptions(Interruptions own) : own_(std::move(own)), outer_(std::exchange(current_, &own_)) {}
  UseInterruptions(const UseInterruptions&) = delete;
  UseInterruptions& operator=(const UseInterruptions&) = delete;
  ~UseInterruptions() { current_ = outer_; }

  /// Null if there are none.
  static const Interruptions* current() { return current_; }

 private:
  static inline constinit thread_local const Interruptions* current_ = nullptr;
  Interruptions own_;
  const Interruptions* outer_;
};

inline bool in_background() {
  const Interruptions* const own = UseInterruptions::current();
  return own != nullptr && own->is_background;
}

/// Throws Interrupted, or what the host language's poll throws.
inline void poll_interruptions() {
  const Interruptions* const own = UseInterruptions::current();
  if (own != nullptr && own->should_stop && own->should_stop()) throw Interrupted();
  if (embedding.poll == nullptr || in_background()) return;
  // The host language may run a signal handler, whose evaluations are its own.
  const UseInterruptions none({});
  embedding.poll();
}

inline void poll_before_reaching(Reach reach) {
  const Interruptions* const own = UseInterruptions::current();
  if (own != nullptr && own->reach < reach) throw Interrupted();
  poll_interruptions();
}

}  // namespace steep::detail
