// Arithmetic on positions that remembers how their lanes lie, so that loads can be whole vectors.
#pragma once

#include <utility>

#include "jit/kernel/code.hpp"

namespace steep::detail::jit {

class Indexer {
 public:
  Indexer(Code& code, Lanes lanes) : code_(code), lanes_(std::move(lanes)) {}

  Index zero() const { return {literal(code_.index_type(), 0)}; }
  /// Positions that were computed as values.
  Index from_values(const Value&, Index::Pattern if_they_differ) const;
  /// The positions as a value. Lanes without an element repeat the last one that has, so all are valid.
  Value values(const Index&);

  /// `keeps_alignment` says that b is a multiple of the width.
  Index add(const Index& a, const Index& b, bool keeps_alignment = false);
  /// The first or second of the aligned vectors that hold the lanes of an index with a skew.
  Index aligned_vector(const Index&, int number);
  Index multiply(const Index&, const Value& factor);
  /// The quotient and the remainder.
  std::pair<Index, Index> divide(const Index&, const Value& extent);
  Value product(const Value& a, const Value& b) { return code_.let(a * b); }

  /// Whether a ramp has been divided, which a kernel can avoid by walking rows.
  bool divided_ramp() const { return divided_ramp_; }

 private:
  Code& code_;
  Lanes lanes_;
  bool divided_ramp_ = false;
};

}  // namespace steep::detail::jit
