// The steps in which a scatter sums real numbers in fixed point, by the rule of core/ir/fixed_point.hpp.
//
// An element's values can be rounded only once its largest is known. So its kernel takes several steps over a table of
// sums, and computes the values in two of them. All work-groups must finish a step before any starts the next. Each
// step is therefore a launch of the same kernel, unless a single group does all the work, or the groups can meet.
//
// Each value would cost three accesses at a random place: to raise its element's level, to read that, and to add. But
// levels are wide, and most values of a scatter usually share one. So a large scatter guesses that level from a sample,
// and adds its values at once, with one access. The second walk then takes only the tasks that have other values.
// A wrong guess costs only time.
#pragma once

#include "core/ir/operation.hpp"
#include "jit/emit/geometry.hpp"

namespace steep::detail::jit {

/// jit/source/cl/begin_sum_step.cl has the same numbers.
enum SumStep : std::uint8_t {
  kClear,       ///< empties the table, and makes the guess
  kFindLevels,  ///< walks the values: raises their elements' levels, or adds those of the guessed level
  kSettle,      ///< after a guess: decides the level of each element that has other values too
  kAddTerms,    ///< walks the values that have yet to be added
  kFinish,      ///< adds each sum to its element; only this step changes the base
  kAddPlainly,  ///< instead of all those, under Math::Fast: the device's own atomic addition
};

/// Whether it is a scatter that takes these steps.
bool sums_in_steps(const Operation&, const Target&);
/// Whether it may take kAddPlainly instead.
bool may_add_plainly(const Operation&, const Target&);

/// Completes the geometry of a Map over so many values, whose `targets` and `bins` are set. It gives all the steps.
Geometry with_sum_steps(Geometry, const Workload&, std::size_t values, const Target&, std::size_t group);
/// The memory that those steps need.
std::size_t sum_bytes(Type, const Geometry&);

}  // namespace steep::detail::jit
