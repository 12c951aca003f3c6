// Reads a base and strides back from their instructions.
#include "core/ir/affine.hpp"

namespace steep::detail {

Affine<Id> read_affine(const Trace& trace, Id index) {
  const Program& program = trace.program;
  const auto number = [&](Id id) -> std::int64_t {
    const std::uint64_t bits = trace.bindings.values[id];
    return program[id].op.type == Type::I32 ? from_bits<std::int32_t>(bits) : from_bits<std::int64_t>(bits);
  };
  Affine<Id> affine;
  for (; program[index].op.kind != Kind::Constant; index = program[index].operands().back()) {
    const std::int64_t stride = program[index].op.arity == 3 ? number(program[index].in[1]) : 1;
    const Id coordinate = program[index].in[0];
    const Operation& op = program[coordinate].op;
    if (op.kind == Kind::Iota) {
      affine.terms.push_back({stride, trace.shape(coordinate).size(), op.axis()});
    } else {
      const Id loop = op.kind == Kind::Loop ? coordinate : program[coordinate].in[0];
      affine.terms.push_back({stride, static_cast<std::size_t>(number(program[loop].in[0])), Axis::X, loop});
    }
  }
  affine.base = number(index);
  return affine;
}

}  // namespace steep::detail
