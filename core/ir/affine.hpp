// An index that is a base plus multiples of positions and of loops' counters.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <vector>

#include "core/ir/shape.hpp"

namespace steep::detail {

/// `base` plus each term's stride times a number below its count. A `Counter` is a node of the graph, or an Id.
template <class Counter>
struct AffineForm {
  struct Term {
    std::int64_t stride;
    std::size_t count;
    Axis axis = Axis::X;  ///< unless it has a counter
    std::optional<Counter> counter = {};

    std::int64_t reach() const { return stride * static_cast<std::int64_t>(count - 1); }
    bool operator==(const Term&) const = default;
  };

  std::int64_t base = 0;
  std::vector<Term> terms = {};

  std::int64_t low() const {
    std::int64_t least = base;
    for (const Term& term : terms) least += std::min<std::int64_t>(term.reach(), 0);
    return least;
  }
  std::int64_t high() const {
    std::int64_t most = base;
    for (const Term& term : terms) most += std::max<std::int64_t>(term.reach(), 0);
    return most;
  }

  /// The same index, with its terms from the shortest stride up.
  AffineForm by_stride() const {
    AffineForm sorted = *this;
    std::ranges::sort(sorted.terms, {}, [](const Term& term) { return std::abs(term.stride); });
    return sorted;
  }
  /// Whether no two values of its terms give one index.
  bool is_one_to_one() const {
    std::int64_t covered = 0;
    for (const Term& term : by_stride().terms) {
      if (std::abs(term.stride) <= covered) return false;
      covered += std::abs(term.reach());
    }
    return true;
  }
  /// Whether each position of a shape has an index of its own, in any one pass of the loops around it.
  bool is_unique_in(const Shape& shape) const {
    AffineForm in_pass = *this;
    std::erase_if(in_pass.terms, [](const Term& term) { return term.counter.has_value(); });
    return in_pass.shape() == shape && in_pass.is_one_to_one();
  }
  /// It is long only along the axes that it depends on.
  Shape shape() const {
    Shape own;
    for (const Term& term : terms) {
      if (!term.counter) own[term.axis] = term.count;
    }
    return own;
  }
  bool operator==(const AffineForm&) const = default;
};

}  // namespace steep::detail
