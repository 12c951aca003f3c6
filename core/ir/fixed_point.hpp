// How a scatter adds real numbers, so that their order does not matter. Results depend on the first three numbers here,
// so they are a format. jit/source/cl/fixed_term.cl has them too.
//
// Exponents are grouped into levels, one of which holds the magnitudes from 2^-12 up to 2^4. An element takes the level
// of its largest value, and each of its values is rounded to a whole number of that level's unit. Whole numbers add
// exactly, in any order. The base plus their sum is then rounded once.
#pragma once

#include <cstddef>

#include "core/ir/type.hpp"

namespace steep::detail::fixed_point {

/// The exponents in a level.
inline constexpr int kLevelWidth = 16;
/// Each level ends below 2 to the power of this plus a multiple of the width.
inline constexpr int kLevelEnd = 4;
/// A level's unit lies so many bits below the last place of its least numbers.
inline constexpr int kGuardBits = 16;

/// The sums are kept in a table. It has a slot for each element, unless there are far fewer values than elements. Then
/// it is a hash table that stays half empty, so that the cost follows the values.
inline std::size_t slots_for(std::size_t elements, std::size_t values) {
  constexpr std::size_t kMostSlotsForValue = 4;
  return elements / kMostSlotsForValue <= values ? elements : 2 * values;
}

/// The size of that table on a device. See jit/source/cl/sum_table.cl.
inline std::size_t table_bytes(Type type, std::size_t elements, std::size_t slots) {
  constexpr std::size_t kHeader = 8, kLowWord = 8, kLevel = 4, kKey = 8;
  if (slots == 0) return 0;
  return kHeader + (slots + slots % 2) * (kLowWord + size_of(type) + kLevel + (slots < elements ? kKey : 0));
}

}  // namespace steep::detail::fixed_point
