// Shields Steep's host arithmetic from the rounding and flush modes of the user's thread.
#pragma once

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

#include <cfenv>

namespace steep::detail {

/// Rounds to nearest, keeps denormals and masks traps until the end of the scope.
class DefaultFloatMode {
 public:
  DefaultFloatMode() : changed_(!is_default()) {
    if (!changed_) return;
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() {
    if (changed_) std::fesetenv(&saved_);
  }

 private:
  // Saving the whole environment costs more than recording an operation.
  static bool is_default() {
#if defined(__x86_64__)
    constexpr unsigned kControlBits = 0xFFC0, kDefault = 0x1F80;
    return (_mm_getcsr() & kControlBits) == kDefault;
#else
    return false;
#endif
  }

  bool changed_;
  std::fenv_t saved_{};
};

}  // namespace steep::detail
