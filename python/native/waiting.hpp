// Calls into the library that may evaluate, and so wait.
#pragma once

#include <optional>
#include <steep/detail/value.hpp>

#include "python/native/module.hpp"

namespace steep::python {

/// Releases the GIL while it lasts, and lets Ctrl-C end an evaluation. Copy what is needed of an array beforehand.
class Waiting {
 public:
  Waiting();
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting();

  /// The user's line, for the log and the profile.
  const detail::Site site;

 private:
  std::optional<nb::gil_scoped_release> released_;
};

/// Runs `work(site)` in that way, and gives its result.
template <class Work>
auto wait_for(const Work& work) {
  const Waiting waiting;
  return work(waiting.site);
}

/// Finds the user's line, and asks `logging` which topics it wants now.
detail::Site prepare_log();
void embed_library();

}  // namespace steep::python
