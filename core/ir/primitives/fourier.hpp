// The Fourier transform, and the two primitives that let one instruction give a complex array. Each comment begins with
// the operands.
//
// Such an array is *stacked*: its batch items 2b and 2b + 1 are the real and the imaginary part of item b.
#pragma once

#include <bit>

#include "core/ir/rules.hpp"

namespace steep::detail::prim {

inline Shape stacked(const Shape& part) { return with_extent(part, Axis::Batch, 2 * part.batch); }
inline Shape unstacked(const Shape& both) { return with_extent(both, Axis::Batch, both.batch / 2); }
inline Box stacked(const Box& part) {
  return part.with(Axis::Batch, 2 * part.first(Axis::Batch), 2 * part.shape.batch);
}
/// The least box of the parts that covers a box of a stacked array.
inline Box unstacked(const Box& both) {
  const std::size_t first = both.first(Axis::Batch) / 2;
  return both.with(Axis::Batch, first, divide_up(both.end(Axis::Batch), 2) - first);
}

/// (a stacked array): one of its parts.
struct Unstack {
  bool is_imaginary;

  static constexpr Role kRole = Role::View;
  Traits traits(Type) const { return {is_imaginary ? "imag" : "real", 0, Nature::Move, Exactness::Exact}; }
  static Access access(std::size_t) { return Access::Moved; }
  static bool fits(const InstructionView& at) {
    return at.arity() == 1 && at.type(0) == at.type() && at.shape(0) == stacked(at.shape());
  }
  static double work(const InstructionView& at) { return at.size(); }
  static Box least_box(const InstructionView&, const Box& box) { return box; }
  static Id part(Cut& cut) { return cut.same({cut.operand(0, stacked(cut.box))}); }
  static Id tangent(const Tangent& tangent) { return tangent.linear_in({0}); }
};

/// (real part, imaginary part): the stacked array. It is what reverse mode turns an Unstack into.
struct Stack {
  static constexpr Role kRole = Role::Map;
  static Traits traits(Type) { return {"stack", 2, Nature::Arithmetic, Exactness::Exact}; }
  static Access access(std::size_t) { return Access::Moved; }
  static bool fits(const InstructionView& at) {
    return at.arity() == 2 && at.type(0) == at.type() && at.type(1) == at.type() && at.shape(0) == at.shape(1) &&
           stacked(at.shape(0)) == at.shape();
  }
  static double work(const InstructionView& at) { return at.size(); }
  static Box least_box(const InstructionView&, const Box& box) { return stacked(unstacked(box)); }
  static Id part(Cut& cut) {
    return cut.same({cut.operand(0, unstacked(cut.box)), cut.operand(1, unstacked(cut.box))});
  }
  static Id tangent(const Tangent& tangent) { return tangent.linear_in({0, 1}); }
};

/// What a Fourier instruction does. Its kernel's text depends on all of this.
struct Transform {
  static constexpr std::size_t kLongest = UINT32_MAX;

  Axis axis;
  std::size_t length;
  /// It takes these steps of core/ir/fourier/steps.hpp. Only core/passes/split_transforms.cpp takes fewer than all.
  std::size_t first_step, end_step;
  bool pads;  ///< The operands are shorter than the length, and zeros follow them.
  bool cuts;  ///< The result has only the first positions.

  /// With all of its steps.
  static Transform of(Axis, std::size_t length, const Shape& operand, const Shape& result_part);
};

/// (real part, imaginary part, table of twiddles): the discrete Fourier transform along an axis, stacked.
/// With the parts exchanged before and after, it is the inverse times the length, and also its own transpose.
struct Fourier {
  enum Operand : std::uint8_t { kReal, kImaginary, kTable };

  static Fourier of(const Transform&);
  Transform transform() const;

  std::array<std::uint8_t, 6> packed;

  static constexpr Role kRole = Role::Writer;
  /// A step costs about 5 additions for each part of an element.
  Traits traits(Type) const {
    const Transform own = transform();
    return {"fft", static_cast<unsigned>(5 * (own.end_step - own.first_step)), Nature::Memory, Exactness::Exact};
  }
  static Access access(std::size_t) { return Access::Whole; }
  bool fits(const InstructionView& at) const;
  static double work(const InstructionView& at) { return std::max(at.size(), 2 * at.size(0)); }
  Box least_box(const InstructionView& at, const Box& box) const {
    return stacked(unstacked(box.widened(at.shape(), only(transform().axis))));
  }
  Id part(Cut& cut) const {
    const Box lines = unstacked(cut.box).widened(cut.at.shape(kReal), only(transform().axis));
    return cut.same({cut.operand(kReal, lines), cut.operand(kImaginary, lines),
                     cut.operand(kTable, Box::whole(cut.at.shape(kTable)))});
  }
  static Id tangent(const Tangent& tangent) { return tangent.linear_in({kReal, kImaginary}); }
};

using Transforms = TypeList<Unstack, Stack, Fourier>;

}  // namespace steep::detail::prim

namespace steep::detail {

/// Adds a part of a stacked array, or finds it if the array was stacked from its parts.
Id unstack(TraceBuilder&, Id both, bool imaginary);

}  // namespace steep::detail
