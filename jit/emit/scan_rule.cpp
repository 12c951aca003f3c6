// interp/whole_arrays.cpp states the same rules for the host.
#include "jit/emit/scan_rule.hpp"

namespace steep::detail::jit {

ScanRule::ScanRule(KernelWriter& kernel)
    : code_(kernel.code),
      scan_(kernel.program[kernel.stage().writer].op.as<prim::Scan>()),
      operands_(kernel.program.operands(kernel.stage().writer)) {
  const Type type = kernel.program[kernel.stage().writer].op.type;
  identity_ = scan_.is_recurrence ? State{literal(type, 1), literal(type, 0)}
                                  : State{literal(prim::identity_of(scan_.reducer, type))};
}

StateVariable ScanRule::variable(std::string_view stem, int width) const {
  StateVariable state(code_, identity_, width, stem);
  state.set(identity_);
  return state;
}

State ScanRule::element(Lowering& body) const {
  if (!scan_.is_recurrence) return {body.value(operands_[0])};
  return {body.value(operands_[1]), body.value(operands_[0])};
}

State ScanRule::combine(const State& earlier, const State& later) const {
  if (!scan_.is_recurrence) return {code_.apply(combiner_of(scan_.reducer), {earlier[0], later[0]})};
  return {code_.apply(fn::scaled, {earlier[0], later[0]}),
          code_.apply(fn::add, {code_.apply(fn::scaled, {earlier[1], later[0]}), later[1]})};
}

}  // namespace steep::detail::jit
