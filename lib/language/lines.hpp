// An array of which each iteration of a parallel_for has a line to itself.
//
//     parallel_for(width, [&](auto i) { c(i, 0) = 1, c(i, 1) = 2 * c(i, 0); });
//
// Iteration i owns column i here. No iteration uses another's line, so none can tell that the writes of all are applied
// at once. Each write is then an Update of a row, and each read a Slice:
//
//     %1 = update %c 1, at 0 along Y
//     %2 = slice %1, at 0 along Y
//     %3 = update %1 (2 * %2), at 1 along Y
//
// The *owners* are a box that is long along the axes that the iterations stand for. A line is all that lies along the
// other axes, and so may also be a plane or a single element.
#pragma once

#include <optional>
#include <steep/detail/value.hpp>

#include "core/ir/box.hpp"
#include "lib/language/index_range.hpp"

namespace steep::detail {

/// Each index that it is given must lie inside the array, and have the shape of the parallel_for.
class Lines {
 public:
  /// `elements` is the whole array, or only its part that has owners.
  Lines(const Box& owners, const Shape& array, Value elements);
  /// The lines in which the iterations' elements at an index lie, if those fill a box.
  static std::optional<Lines> named_by(const AffineIndex&, const Value& array);

  const Box& owners() const { return owners_; }
  /// Whether a line has several elements.
  bool are_long() const { return owned_.shape != owners_.shape; }

  /// These two give nothing unless the index keeps each iteration in its own line.
  std::optional<Value> read(const AffineIndex&) const;
  std::optional<Lines> after_write(const AffineIndex&, const Value& values) const;

  /// The part of the array that has owners.
  Value part() const;
  /// The whole array. `old` has its other elements.
  Value put_into(const Value& old) const;

 private:
  bool is_whole() const { return elements_.shape() == array_; }
  /// Where an index lies in `elements_`.
  std::optional<MovingBox<Node*>> locate(const AffineIndex&) const;

  Box owners_, owned_;
  Shape array_;
  Value elements_;
};

}  // namespace steep::detail
