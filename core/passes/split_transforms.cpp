// Splits a long Fourier transform into groups of steps, each of which keeps to sets of elements that fit a work-group.
//
//     %3 = fft %0 %1 %2, steps 0 to 8           %3 = fft %0 %1 %2, steps 0 to 4
//                                         ->    %4 = real %3
//                                               %5 = imag %3
//                                               %6 = fft %4 %5 %2, steps 4 to 8
//
// The bits stay the same; see core/ir/fourier/steps.hpp.
#include "core/ir/fourier/steps.hpp"
#include "core/ir/rewriter.hpp"
#include "core/passes/passes.hpp"

namespace steep::detail::passes {
namespace {

// A work-group holds 4,096 elements. Unless they are one row, it takes at least 8 neighbouring sets, so that each of
// its accesses to memory is 32 bytes or more.
constexpr std::size_t kLongestRow = 4096, kLargestSet = kLongestRow / 8;

void split(Rewriter& rewriter, Id id) {
  const InstructionView at{rewriter.from, id};
  const prim::Transform whole = at.op().as<prim::Fourier>().transform();
  if (stride_of(at.shape(), whole.axis) == 1 && whole.length <= kLongestRow) return;

  TraceBuilder& out = rewriter.out();
  const std::vector<fourier::Step> steps = fourier::steps_of(whole.length);
  const Shape between = prim::stacked(with_extent(at.shape(prim::Fourier::kReal), whole.axis, whole.length));
  Id re = rewriter[at.operand(prim::Fourier::kReal)], im = rewriter[at.operand(prim::Fourier::kImaginary)];
  prim::Transform own = whole;
  for (const fourier::Steps group : fourier::in_groups(steps, kLargestSet)) {
    own.end_step = own.first_step + group.size();
    const bool is_last = own.end_step == whole.end_step;
    own.cuts = whole.cuts && is_last;
    rewriter[id] = out.add({prim::Fourier::of(own), at.type()}, is_last ? at.shape() : between,
                           {re, im, rewriter[at.operand(prim::Fourier::kTable)]});
    if (is_last) break;
    re = unstack(out, rewriter[id], false);
    im = unstack(out, rewriter[id], true);
    own.first_step = own.end_step;
    own.pads = false;
  }
}

}  // namespace

std::optional<Trace> split_transforms(const Trace& trace) {
  if (!trace.program.contains<prim::Fourier>()) return {};
  return rewritten(trace, [&](Rewriter& rewriter, Id id) {
    if (trace.program[id].has_body()) rewriter.copy_with_body(id, applied(split_transforms, trace.body(id)));
    if (trace.program[id].op.is<prim::Fourier>()) split(rewriter, id);
  });
}

}  // namespace steep::detail::passes
