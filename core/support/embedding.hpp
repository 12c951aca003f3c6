// What a host language, such as Python, may put in the library's way.
#pragma once

#include <functional>
#include <string_view>

namespace steep::detail {

/// They are set once, before any other use of the library. Each may be null.
struct Embedding {
  /// Is called often while a long evaluation runs. It throws to end that, which is then like any failed read.
  void (*poll)() = nullptr;
  /// Runs an evaluation that no call has asked for, but that a heavy trace needs.
  void (*run_flush)(const std::function<void()>& evaluate) = nullptr;
  /// Takes warnings and the topics of `embed_log`, in place of standard error. Any thread may call it.
  void (*write_log)(std::string_view label, std::string_view text) = nullptr;
};

inline constinit Embedding embedding;

}  // namespace steep::detail
