// Where in its array a value is wanted. Broadcasts and views turn one position into another.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "core/ir/program.hpp"
#include "jit/emit/assumptions.hpp"
#include "jit/emit/index.hpp"
#include "jit/emit/signature.hpp"

namespace steep::detail::jit {

struct Position {
  /// The flat index within some neighbouring axes. It is divided only when one of them is needed alone.
  struct Part {
    AxisSet axes;
    Index index;
    bool operator==(const Part&) const = default;
  };
  std::vector<Part> parts;                      ///< fastest first; they cover the axes whose extent is not 1
  std::array<Id, kAxes.size()> extents_from{};  ///< for each axis, an instruction with that extent

  /// A position in the shape of `id`, from parts that may hold axes of extent 1.
  Position(const Program&, Id id, std::initializer_list<Part>);

  bool is_uniform() const;
  /// The extents of axes outside the parts do not count.
  bool operator==(const Position&) const;

  struct Hash {
    std::size_t operator()(const Position&) const;
  };
};

class Locator {
 public:
  /// With `aligned_rows`, each row of `domain` along its fastest part starts at a multiple of the width. With
  /// assumptions, a GPU takes that for granted of any array.
  Locator(const Program&, Code&, Signature&, const Lanes&, const Position& domain, bool aligned_rows, Assumptions*);

  /// `has_whole_rows` says that the width is a multiple of any vector's.
  Index flat(const Position&, bool has_whole_rows = false);
  Index coordinate(const Position&, Axis);
  /// The position in an operand that is long only in `axes`.
  Position broadcast(Position, AxisSet axes);
  /// The position in `source`, which is at `coordinate(axis)` along each of `axes` and broadcasts along the others.
  Position moved(const Position&, Id source, AxisSet axes, const std::function<Index(Axis)>& coordinate);

  /// The position in `other` with the same flat index. Along `kept`, both have the same extents and strides.
  Position reshaped(const Position&, Id other, AxisSet kept);
  /// The elements of the array that a position lies in.
  Value size(const Position&);

  /// The product of these axes' extents.
  Value extent(const Position&, AxisSet);
  Indexer& indexer() { return indexer_; }

 private:
  /// Gives each of `axes` a part of its own.
  void separate(Position&, AxisSet axes);
  void set_coordinate(Position&, Axis, Id source, const Index&);

  const Program& program_;
  Signature& signature_;
  Indexer indexer_;
  Position domain_;
  bool aligned_rows_;
  Assumptions* alignment_;  // null unless they may be about alignment
  int width_;
};

}  // namespace steep::detail::jit
