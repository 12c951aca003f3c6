// What the two kernels of a Fourier transform share: their operands, their rounds, and their results.
#pragma once

#include <array>
#include <optional>

#include "jit/emit/fourier_layout.hpp"
#include "jit/emit/frame.hpp"

namespace steep::detail::jit {

/// The real part of some elements, and the imaginary one.
using BothParts = std::array<Value, 2>;

/// An element's position on the axes below the transform's, on that, and on those above. One of them may be a ramp.
struct FourierPlace {
  Index inner, along, outer;
};

class FourierFrame {
 public:
  explicit FourierFrame(KernelWriter&);

  /// A number of elements or sets, as a literal.
  Value count(std::size_t number) const { return literal(code_.index_type(), number); }
  /// Where element `u` of a line's set lies in the operands, and in the result.
  Value read_position(const Value& set, const Value& u) const;
  Value write_position(const Value& set, const Value& u) const;

  /// Computes the operands. Past their end, they are 0.
  BothParts read(FourierPlace, Lanes) const;
  /// Stores all that follows from the transform. Past the result's end, it stores nothing.
  void write(const FourierPlace&, Lanes, const BothParts&) const;
  /// Along the transform's axis.
  Value extent_of_operands() const;
  Value extent_of_result() const;
  /// Whether a part of the operands is one number at every position; whether anything reads a part of the result.
  bool is_constant(std::size_t part) const;
  bool uses_result(std::size_t part) const;
  /// Whether `read` and `write` are short enough to unroll.
  bool is_light(std::span<const Id> roots) const;

  /// Takes the elements of butterfly `j` of a set through a round. `set` counts within its line, and may be a ramp.
  std::vector<BothParts> take_round(std::size_t round, const Index& set, const Value& j, std::vector<BothParts>) const;
  /// The butterflies of a round take the elements `j + t * butterflies` to `first_result(j) + t * span_before`.
  std::size_t butterflies(std::size_t round) const { return layout.set_size / radix(round); }
  std::size_t radix(std::size_t round) const { return fourier::radix_of(layout.rounds[round]); }
  std::size_t span_before(std::size_t round) const { return layout.rounds[round][0].span / layout.span; }
  Value first_result(std::size_t round, const Value& j) const;

  const FourierLayout layout;
  const Type type;

 private:
  Position position_in(Id array, const FourierPlace&) const;
  /// Which part of the transform an instruction is, if any.
  std::optional<std::size_t> part_taken_by(Id) const;
  void store_stacked(const FourierPlace&, const Lanes&, const BothParts&) const;

  KernelWriter& kernel_;
  Code& code_;
};

}  // namespace steep::detail::jit
