// Puts arrays and generators back as they were, if the loop that is being recorded throws.
#pragma once

#include <exception>
#include <map>
#include <span>
#include <steep/random.hpp>
#include <vector>

namespace steep::detail {

/// It acts only if an exception ends its scope.
class Undo {
 public:
  explicit Undo(std::span<Value* const> variables = {});
  Undo(const Undo&) = delete;
  Undo& operator=(const Undo&) = delete;
  ~Undo();

  /// Called before a stream changes.
  static void note(Stream&);

 private:
  friend void forget(Stream&) noexcept;

  static inline thread_local constinit Undo* innermost_ = nullptr;
  Undo* outer_ = innermost_;
  int exceptions_ = std::uncaught_exceptions();
  std::vector<std::pair<Value*, Value>> variables_;
  std::map<Stream*, Stream> streams_;
};

}  // namespace steep::detail
