// Writes to elements, and those of them that wait for the end of a parallel_for, as other operations see them.
#pragma once

#include <optional>
#include <span>
#include <steep/detail/value.hpp>
#include <string_view>
#include <vector>

#include "core/ir/box.hpp"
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

// Lines. See lib/language/lines.hpp.

/// What each iteration reads at an index. Nothing unless the array is kept as lines, and the index is in its own.
std::optional<Value> read_own_line(const Value& array, const AffineIndex&);

/// For each array of a loop's state, the owners of its lines if the loop is to carry those.
using StateOwners = std::vector<std::optional<Box>>;
/// A loop that carries the lines of one array does so for all that have writes. Throws PassesDiffer if it cannot.
StateOwners find_owners(std::string_view loop, std::span<Value* const> state);

/// The part of an array that these iterations own, with their writes so far.
Value owned_part(std::string_view loop, const Value& array, const Box& owners);
/// What a variable holds once the iterations' writes have changed that part.
Value with_owned_part(const Value& array, const Box& owners, const Value& part);
/// A value for each iteration, in a shape that broadcasts to that part.
Value along_owners(const Value&, const Box& owners);

}  // namespace steep::detail
