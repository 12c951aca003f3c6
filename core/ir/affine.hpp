// An index that is a base plus multiples of positions and of loops' counters.
#pragma once

#include <algorithm>
#include <array>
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

/// A box of an array, whose start along each axis may move with the counters of loops.
template <class Counter>
struct MovingBox {
  std::array<AffineForm<Counter>, kAxes.size()> starts;
  Shape shape;
};

/// The box whose elements an index names in their flat order, if there is one. The index must lie inside the array.
template <class Counter>
std::optional<MovingBox<Counter>> box_of(const AffineForm<Counter>& index, const Shape& array) {
  const auto stride = [&](Axis axis) { return static_cast<std::int64_t>(stride_of(array, axis)); };
  const auto extent = [&](Axis axis) { return static_cast<std::int64_t>(array[axis]); };
  MovingBox<Counter> box;
  for (const Axis axis : kAxes) box.starts[ordinal(axis)].base = index.base / stride(axis) % extent(axis);

  AxisSet taken = 0;
  for (const auto& term : index.terms) {
    Axis along = Axis::X;
    for (const Axis axis : kAxes) {
      if (extent(axis) > 1 && term.stride % stride(axis) == 0) along = axis;
    }
    if (term.counter) {
      box.starts[ordinal(along)].terms.push_back({term.stride / stride(along), term.count, along, term.counter});
      continue;
    }
    if (term.stride != stride(along) || only(along) <= taken) return {};
    taken |= only(along);
    box.shape[along] = term.count;
  }
  const auto is_inside = [&](Axis axis) {
    const AffineForm<Counter>& start = box.starts[ordinal(axis)];
    return start.low() >= 0 && start.high() + static_cast<std::int64_t>(box.shape[axis]) <= extent(axis);
  };
  return std::ranges::all_of(kAxes, is_inside) ? std::optional(box) : std::nullopt;
}

}  // namespace steep::detail
