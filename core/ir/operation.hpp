// What a node of the graph, or an instruction of a Program, does.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/ir/function.hpp"
#include "core/ir/shape.hpp"

namespace steep::detail {

/// Each comment lists the operands. Numbers such as `start` and `seed` are operands of one element.
enum class Kind : std::uint8_t {
  Input,     ///< a stored array
  Constant,  ///< one bound number, in any shape
  Iota,      ///< the position along `axis()`
  Random,    ///< (seed, draw) or (seed, draw, first element): normals for a real type, else words; `detail` is the
             ///< RNGVariant
  Function,  ///< a row of the function table, on operands that broadcast

  // These read their first operand at other positions.
  Reshape,  ///< (source): `detail` is 1 if the width is a whole number of chunks, which keeps vectors aligned
  Swap,     ///< (source): exchanges the two `axes`
  Slice,    ///< (source, start): reads start + i along `axis()`
  Stride,   ///< (source, start, step): reads start + i * step
  Wrap,     ///< (source, start): reads (start + i) modulo the extent, for a start within it
  Clamp,    ///< (source, start): reads the position nearest to start + i; `detail` is 1 if few repeat
  Gather,   ///< (source, x) or (source, x, y), floored; `detail` is Edge::Wrap, Edge::Clamp or kAffine

  Sparse,  ///< (source, columns, values): the matrix in core/ir/sliced.hpp times the source's lines along `axis()`

  // These need the whole of their operands.
  Reduce,   ///< (source): over neighbouring `axes`; `detail` is the Reducer; the result may be reshaped
  Scan,     ///< (source): running sums along `axis()`
  Sort,     ///< (source): along X
  Argsort,  ///< (source): along X
  Scatter,  ///< (base, flat, values): combines by the Reducer Sum, Max or Replace; skips indices outside
  MatMul,   ///< (a, b): `detail` holds kTransposedA and kTransposedB

  // A loop is the instructions from Loop to EndLoop. It runs by itself for each element.
  Loop,     ///< (passes), or () with a While: gives the number of the pass
  Carry,    ///< (loop, first): a variable, at the start of a pass
  While,    ///< (loop, mask): the loop may end for elements whose mask is false, and must once all are
  Next,     ///< (carry, value): its value at the end of the pass
  EndLoop,  ///< (loop)
  Exit,     ///< (carry): its value after the last pass
  Table,    ///< (position): one of the bound table's numbers

  Alias,  ///< (value): only in the graph; see lib/trace/body.hpp
};

/// RunningMean is the other part of SquaredDeviations' state. Replace is for a Scatter whose indices all differ.
enum class Reducer : std::uint8_t { Sum, Product, Min, Max, ArgMin, ArgMax, SquaredDeviations, RunningMean, Replace };

constexpr bool tracks_deviations(Reducer reducer) { return reducer >= Reducer::SquaredDeviations; }
constexpr bool finds_position(Reducer reducer) { return reducer == Reducer::ArgMin || reducer == Reducer::ArgMax; }

/// A Gather from a vector, whose index has the form of core/ir/affine.hpp.
inline constexpr std::uint8_t kAffine = 3;
/// A Scatter that changes less than one element in this many is a patch, which is worth applying where the array is.
inline constexpr std::size_t kLeastPatchShare = 8;

inline constexpr std::uint8_t kTransposedA = 1;
inline constexpr std::uint8_t kTransposedB = 2;

constexpr bool is_view(Kind kind) { return kind >= Kind::Reshape && kind <= Kind::Gather; }
constexpr bool is_collective(Kind kind) { return kind >= Kind::Reduce && kind <= Kind::MatMul; }
/// No instruction reads these, but a loop needs them to run.
constexpr bool drives_loop(Kind kind) { return kind == Kind::While || kind == Kind::Next; }
constexpr bool can_stand_in_loop(Kind kind) {
  return kind != Kind::Input && kind != Kind::Sparse && !is_collective(kind);
}

/// Eight bytes with no padding, so that it compares and hashes as bits.
struct Operation {
  Kind kind = Kind::Input;
  Type type{};
  Type domain{};  ///< the type that selects a Function's overload
  std::uint8_t arity = 0;
  AxisSet axes = 0;
  std::uint8_t detail = 0;
  bool fast = false;  ///< recorded under Math::Fast
  std::uint8_t row = 0;

  const Function& function() const { return function_table()[row]; }
  Axis axis() const { return static_cast<Axis>(std::countr_zero(axes)); }
  Reducer reducer() const { return static_cast<Reducer>(detail); }
  Edge edge() const { return static_cast<Edge>(detail); }
  bool is_affine() const { return kind == Kind::Gather && detail == kAffine; }
  bool operator==(const Operation&) const = default;
};
static_assert(sizeof(Operation) == 8);

Operation function_operation(const Function&, Type domain);
std::string_view name_of(const Operation&);
/// The work for each element, roughly in additions.
unsigned cost_of(const Operation&);
/// Whether every engine gives the same bits.
bool is_exact(const Operation&);

}  // namespace steep::detail
