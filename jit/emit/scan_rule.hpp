// The state of a scan, as an identity and a combiner. A recurrence's has two fields, its factor and its term.
#pragma once

#include "jit/emit/accumulator.hpp"
#include "jit/emit/lower.hpp"

namespace steep::detail::jit {

class ScanRule {
 public:
  /// Of the kernel's current stage.
  explicit ScanRule(KernelWriter&);

  const State& identity() const { return identity_; }
  /// Declares one in the current block, which holds the identity.
  StateVariable variable(std::string_view stem, int width) const;
  /// At the position of a body.
  State element(Lowering&) const;
  State combine(const State& earlier, const State& later) const;
  static const Value& result(const State& state) { return state.back(); }

 private:
  Code& code_;
  prim::Scan scan_;
  std::span<const Id> operands_;
  State identity_;
};

}  // namespace steep::detail::jit
