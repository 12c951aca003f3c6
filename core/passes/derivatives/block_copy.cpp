// Most instructions only get narrower. Positions and draws move to the block's first path.
#include "core/passes/derivatives/block_copy.hpp"

namespace steep::detail::passes {
namespace {

Id block_of(Rewriter& values, const std::vector<Share>& shares, Id id, const Block& block) {
  const Shape& shape = values.from.shape(id);
  if (shares[id] == Share::ByPath || shape.width != block.paths) return values[id];
  return values.out().add({prim::Slice{Axis::X, false}, values.from.type(id)}, with_extent(shape, Axis::X, block.count),
                          {values[id], block.first});
}

void write_loop_for_block(Rewriter& outer, const std::vector<Share>& shares, Id id, const Block& block) {
  const LoopView parts(outer.from.program, id);
  const Trace body = outer.from.body(id);
  LoopBuilder loop(outer.out(), passes_of(outer, id));
  std::vector<Id> parameters;
  for (const Id first : parts.firsts) parameters.push_back(loop.carry(block_of(outer, shares, first, block)));
  for (const Id captured : parts.captures) parameters.push_back(loop.capture(block_of(outer, shares, captured, block)));
  const Block own{block.paths, block.count, loop.capture(block.first)};

  Rewriter inside(body, loop.body);
  inside.bind_parameters(parameters);
  const std::vector<Share> own_shares = find_shares(body, block.paths, true);
  for (Id inner = 0; inner < body.program.size(); ++inner) {
    if (inside[inner] == kNone && own_shares[inner] != Share::Whole) write_for_block(inside, own_shares, inner, own);
    inside.copy(inner);
  }
  for (std::size_t k = 0; k < parts.nexts.size(); ++k)
    loop.set_next(parameters[k], block_of(inside, own_shares, parts.nexts[k], own));
  if (parts.test != kNone) loop.set_test(block_of(inside, own_shares, parts.test, own));
  outer.bind_results(id, loop.finish());
}

}  // namespace

void write_for_block(Rewriter& values, const std::vector<Share>& shares, Id id, const Block& block) {
  TraceBuilder& out = values.out();
  const InstructionView at{values.from, id};
  if (at.op().is<prim::Loop>()) return write_loop_for_block(values, shares, id, block);
  const Shape shape = shares[id] == Share::ByPath ? with_extent(at.shape(), Axis::X, block.count) : at.shape();
  std::vector<Id> operands;
  for (const Id operand : values.from.program.operands(id))
    operands.push_back(block_of(values, shares, operand, block));

  Operation op = at.op();
  if (op == Operation(prim::Iota{Axis::X}, op.type)) {
    values[id] = out.convert(out.call(fn::add, {out.iota(Type::I64, Axis::X, shape), block.first}), op.type);
    return;
  }
  if (op.is<prim::Reduce>()) {
    values[id] = out.reduce(op.as<prim::Reduce>().reducer, operands[0], op.as<prim::Reduce>().axes, shape);
    return;
  }
  if (op.is<prim::Random>()) {
    constexpr std::size_t kFirst = prim::Random::kFirstElement;
    const std::int64_t earlier = at.arity() > kFirst ? at.number(kFirst).value_or(0) : 0;
    const Id first = out.call(fn::add, {block.first, out.constant(earlier)});
    operands.resize(kFirst);
    operands.push_back(out.convert(first, index_type_for(static_cast<std::size_t>(earlier) + block.paths)));
  } else if (is_product(op)) {
    const prim::MatrixProduct product = matrix_product(op);
    op = product.operation_for(op.type, shape, product.terms(out.shape(operands[0])));
  }
  values[id] = out.add(op, shape, operands, values.from.bindings.values[id]);
}

}  // namespace steep::detail::passes
