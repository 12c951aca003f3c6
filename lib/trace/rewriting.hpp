// The rewrite rules that a thread follows while it records.
#pragma once

#include <cstdint>
#include <steep/detail/value.hpp>

namespace steep::detail {

/// Who chose an operation. A rule for what users write, such as a + b - a, leaves the library's own steps alone,
/// because results rely on their rounding.
enum class Writer : std::uint8_t { User, Library };

/// Whether this thread has a rule, or is tracing one.
inline thread_local constinit bool is_rewriting = false;

Value apply_rules(Value, Writer);
/// Takes an array that has just been recorded. The oldest rule that matches replaces it. Only later rules apply while
/// that one's second side is recorded, and so rewriting always ends.
inline Value rewritten(Value array, Writer writer) {
  return is_rewriting ? apply_rules(std::move(array), writer) : std::move(array);
}

/// While it lasts, this thread records everything as it is.
class RewritePause {
 public:
  RewritePause();
  RewritePause(const RewritePause&) = delete;
  RewritePause& operator=(const RewritePause&) = delete;
  ~RewritePause();

  /// For the array that was recorded last.
  static Writer writer_of(const Value&);

 private:
  std::uint64_t first_active_;
  bool was_rewriting_;
};

}  // namespace steep::detail
