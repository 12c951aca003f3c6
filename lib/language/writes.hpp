// Writes to elements, and those of them that wait for the end of a parallel_for, as other operations see them.
#pragma once

#include <span>
#include <steep/detail/value.hpp>
#include <string_view>

#include "lib/language/index_range.hpp"

namespace steep::detail {

/// One statement such as `a[flat] = values` or `a[flat] += values`.
struct ElementWrite {
  Value flat;
  IndexRange range;
  Value values;
  Value afterwards;  ///< what the iteration then reads there
  bool adds;
};

/// An array after each iteration over a shape has made its writes. Indices outside it are skipped, and not checked.
Value record_writes(Value array, const Shape& domain, std::span<const ElementWrite>);

/// Whether the parallel_for that is being recorded has written to it.
bool has_writes(const Value& array);
/// An array as it was before those writes.
Value without_writes(const Value& array);
/// `before` is what an array held at some flat indices. Gives it with this iteration's own writes to that array.
Value with_own_writes(const Value& array, const Value& flat, Value before);

/// An array as each iteration sees its own element. Throws PassesDiffer if other elements have been written.
Value own_elements(std::string_view loop, const Value& array);
/// Each iteration writes its own element.
void write_own_elements(Value& variable, const Value& values);

}  // namespace steep::detail
