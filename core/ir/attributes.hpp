// The enumerations that primitives have as attributes.
#pragma once

#include <cstdint>

namespace steep::detail {

/// RunningMean is the other part of SquaredDeviations' state.
enum class Reducer : std::uint8_t { Sum, Product, Min, Max, ArgMin, ArgMax, SquaredDeviations, RunningMean };

constexpr bool tracks_deviations(Reducer reducer) { return reducer >= Reducer::SquaredDeviations; }
constexpr bool finds_position(Reducer reducer) { return reducer == Reducer::ArgMin || reducer == Reducer::ArgMax; }

/// What a write does to the element that is there. Fill replaces it with a number that is the same for all.
enum class Combine : std::uint8_t { Replace, Add, Max, Fill };

/// How a scatter adds real numbers.
enum class Addition : std::uint8_t {
  None,        ///< It adds none: its values are integers, or it combines them in another way.
  Distinct,    ///< No two values meet, so each is a plain sum.
  FixedPoint,  ///< By the rule of core/ir/fixed_point.hpp, in which their order does not matter.
  Fast,        ///< In any order. It was recorded under Math::Fast.
};

/// What a gather does with an index outside its source. `Inside` says that there is none.
enum class Bounds : std::uint8_t { Wrap, Clamp, Inside };

/// What a checked index stands for. See core/ir/fault.hpp.
enum class Checked : std::uint8_t { Gather = 1, Scatter, Width, Height, Depth, Batch, SobolDimension };

/// How a loop knows that it is done.
enum class Ending : std::uint16_t { Count, Test };

/// How a loop runs. It follows from the body; see core/ir/loops.hpp.
enum class Way : std::uint16_t {
  ByElement,  ///< Each element runs it alone, inside whichever kernel needs the result.
  Replayed,   ///< Its body runs on whole arrays, once for each pass.
};

}  // namespace steep::detail
