// The reduction of the part is only recorded. The function goes on with the global result.
#include "mpi/gradient_tape.hpp"

#include "lib/language/compose.hpp"

namespace steep::detail::mpi {

GradientTape::GradientTape(std::span<const Value> parameters, const Layout& layout)
    : tape(parameters), outer_(std::exchange(innermost_, this)), layout_(layout) {}

bool GradientTape::is_innermost(const Layout& layout) {
  return innermost_ != nullptr && &innermost_->tape == Tape::innermost() && innermost_->layout_.group == layout.group &&
         innermost_->layout_.starts == layout.starts;
}

void GradientTape::note_reduction(const Value& result, Reducer reducer, const Value& part, const Layout& layout) {
  if (!is_innermost(layout) || part.shape().size() == 0) return;
  Tape& tape = innermost_->tape;
  // A process that has all the elements needs no other.
  if (layout.size() == layout.total())
    return tape.identify(result, reduce(reducer, part, only(Axis::X), result.shape()));
  const Value marked = record({prim::Reshape{}, part.type()}, part.shape(), {&part});
  tape.identify(result, record({prim::Reduce{reducer, only(Axis::X)}, part.type()}, result.shape(), {&marked}));
}

bool marks_part(const Trace& trace, Id id) {
  const InstructionView at{trace, id};
  return at.op() == Operation(prim::Reshape{}, at.type()) && at.shape(0) == at.shape();
}

Value off_tapes(const Value& array) {
  const Tape::Pause pause;
  return duplicate(array);
}

}  // namespace steep::detail::mpi
