// Forces the way that the JIT runs loops and small stages.
#pragma once

#include "jit/engine/runner.hpp"
#include "lib/runtime/context.hpp"

namespace steep::test {

using detail::jit::LoopSettings;
using detail::jit::LoopWay;

/// No other thread may evaluate while one is made or ends.
class UseLoopSettings {
 public:
  explicit UseLoopSettings(const LoopSettings& settings) : before_(runner().target().loops) { runner().set(settings); }
  UseLoopSettings(const UseLoopSettings&) = delete;
  UseLoopSettings& operator=(const UseLoopSettings&) = delete;
  ~UseLoopSettings() { runner().set(before_); }

 private:
  detail::jit::Runner& runner() const { return engine_->runner(); }

  detail::JitPtr engine_ = detail::require_jit();
  LoopSettings before_;
};

}  // namespace steep::test
