// Packs a Transform into an operation's six bytes, and gives the longer rules.
#include <cstring>

#include "core/ir/fourier/steps.hpp"
#include "core/ir/primitives.hpp"

namespace steep::detail {
namespace prim {

Transform Transform::of(Axis axis, std::size_t length, const Shape& operand, const Shape& result_part) {
  return {axis, length, 0, fourier::steps_of(length).size(), operand[axis] < length, result_part[axis] < length};
}

// A length of 32 bits has at most 21 steps, so their numbers leave three bits of a byte free.
constexpr unsigned kStepBits = 5, kStepMask = (1U << kStepBits) - 1;

Fourier Fourier::of(const Transform& own) {
  Fourier primitive{};
  const auto length = static_cast<std::uint32_t>(own.length);
  std::memcpy(primitive.packed.data(), &length, sizeof length);
  primitive.packed[4] = static_cast<std::uint8_t>(own.first_step | ordinal(own.axis) << kStepBits);
  primitive.packed[5] =
      static_cast<std::uint8_t>(own.end_step | ((own.pads ? 1U : 0U) | (own.cuts ? 2U : 0U)) << kStepBits);
  return primitive;
}

Transform Fourier::transform() const {
  std::uint32_t length = 0;
  std::memcpy(&length, packed.data(), sizeof length);
  const unsigned flags = packed[5] >> kStepBits;
  return {kAxes[packed[4] >> kStepBits], length,           packed[4] & kStepMask,
          packed[5] & kStepMask,         (flags & 1) != 0, (flags & 2) != 0};
}

bool Fourier::fits(const InstructionView& at) const {
  if (at.arity() != 3 || !is_real(at.type()) || at.shape().batch % 2 != 0) return false;
  const Transform own = transform();
  const Shape &operand = at.shape(kReal), part = unstacked(at.shape());
  const auto has_length = [&](const Shape& shape, bool is_shorter) {
    return is_shorter ? shape[own.axis] < own.length : shape[own.axis] == own.length;
  };
  return at.type(kReal) == at.type() && at.type(kImaginary) == at.type() && at.type(kTable) == at.type() &&
         at.shape(kImaginary) == operand && reduced(operand, only(own.axis)) == reduced(part, only(own.axis)) &&
         has_length(operand, own.pads) && has_length(part, own.cuts) && own.first_step < own.end_step;
}

}  // namespace prim

Id unstack(TraceBuilder& out, Id both, bool imaginary) {
  const Program& program = out.trace.program;
  if (out.op(both).is<prim::Stack>()) return program.operand(both, imaginary ? 1 : 0);
  // The cotangents of the two parts arrive as a sum of two Stacks, each with zeros for the other part.
  const auto is_stack = [&](std::size_t k) { return out.op(program.operand(both, k)).is<prim::Stack>(); };
  if (!out.op(both).is(fn::add) || !is_stack(0) || !is_stack(1))
    return out.add({prim::Unstack{imaginary}, out.type(both)}, prim::unstacked(out.shape(both)), {both});
  return out.call(
      fn::add, {unstack(out, program.operand(both, 0), imaginary), unstack(out, program.operand(both, 1), imaginary)});
}

}  // namespace steep::detail
