// Follows from each primitive's attributes.
#include "core/ir/alignment.hpp"

#include "core/ir/primitives.hpp"

namespace steep::detail {
namespace {

/// The axes along which equal positions stand for each other in flat order.
AxisSet aligned_axes(const Shape& a, const Shape& b) {
  AxisSet axes = 0;
  for (const Axis axis : kAxes) {
    if (a[axis] == b[axis] && stride_of(a, axis) == stride_of(b, axis)) axes |= only(axis);
  }
  return axes;
}

}  // namespace

AxisSet kept_axes(const InstructionView& at, std::size_t k) {
  if (at.op().access(k) == Access::InPlace) return kAllAxes;
  return visit(at.op(), [&]<class P>(const P& primitive) -> AxisSet {
    if constexpr (std::same_as<P, prim::Reshape>) {
      return aligned_axes(at.shape(0), at.shape());
    } else if constexpr (std::same_as<P, prim::Reduce>) {
      return aligned_axes(reduced(at.shape(0), primitive.axes), at.shape()) & ~primitive.axes;
    } else if constexpr (std::same_as<P, prim::Swap>) {
      return all_but(primitive.faster) & all_but(primitive.slower);
    } else if constexpr (std::same_as<P, prim::Gather>) {
      return kAllAxes ^ P::indexed_axes(at.arity());
    } else if constexpr (std::same_as<P, prim::Update>) {
      return kAllAxes ^ primitive.axes;
    } else if constexpr (OneOf<P, prim::Stack, prim::Unstack>) {
      return kItemAxes;
    } else if constexpr (std::same_as<P, prim::Fourier>) {
      return k == P::kTable ? 0 : kItemAxes & all_but(primitive.transform().axis);
    } else if constexpr (requires { primitive.transposes_a; }) {
      if (k == 0) return primitive.transposes_a ? kMatrixListAxes : all_but(Axis::X);
      return primitive.transposes_b ? kMatrixListAxes : all_but(Axis::Y);
    } else if constexpr (requires { primitive.axis; }) {
      return all_but(primitive.axis);
    } else {
      return 0;
    }
  });
}

}  // namespace steep::detail
