// Lowers a sparse product: each lane adds up one row of the layout in core/ir/sliced.hpp.
#include "core/ir/sliced.hpp"
#include "jit/emit/element.hpp"

namespace steep::detail::jit {

Value multiply_rows(prim::Sparse sparse, const Element& element) {
  Code& code = element.code;
  Indexer& indexer = element.indexer;
  const Type type = element.op.type;
  const Type index_type = code.index_type();
  const auto number = [&](std::size_t n) { return literal(index_type, n); };
  // Slices are padded to whole vectors.
  const auto fetch = [&](std::size_t k, const Index& index) {
    return code.let(load(element.kernel.signature.array(element.operand(k), false), index, {element.lanes.width}));
  };

  // Aligned rows lie side by side in one slice. Any others each find their own.
  const Index rows = element.coordinate(sparse.axis);
  const bool together = rows.pattern == Index::Pattern::Aligned;
  const auto [slice, lane] =
      indexer.divide(together ? Index{rows.base} : indexer.from_values(indexer.values(rows), Index::Pattern::Scattered),
                     number(sliced::kRows));
  const Value first = fetch(1, slice),
              steps = code.apply(fn::subtract, {fetch(1, indexer.add(slice, {number(1)})), first});

  Block* const before = code.enter(element.body());
  Value total = code.variable(code.new_name("total"), {type, element.position.is_uniform() ? 1 : element.lanes.width},
                              literal(type, 0));
  {
    const Value zero = 0;
    Value k = code.counter(code.new_name("entry"), Type::I32);
    // A short stage waits for memory. So its work items ask for several entries at once, even past the end of the row.
    const int at_once = code.target().gpu && element.kernel.signature.phase != 0 ? 8 : 1;
    const Scope loop(code, For{k, 0, any_lane(k < steps), k + at_once});
    std::optional<Scope> batch;
    if (at_once > 1) {
      const Value ahead = code.counter(code.new_name("ahead"), Type::I32);
      batch.emplace(code, For{ahead, 0, ahead < at_once, ahead + 1, kUnrollFully});
      k = code.let(k + ahead);
    }
    const bool may_be_past_end = steps.width() > 1 || at_once > 1;
    Value step = code.apply(fn::add, {first, k});
    const Value live = may_be_past_end ? code.apply(fn::isless, {k, steps}) : Value{};
    if (may_be_past_end) step = code.apply(fn::cond, {live, step, zero});
    Index entry =
        indexer.add(indexer.multiply(indexer.from_values(code.convert(step, index_type), Index::Pattern::Scattered),
                                     number(sliced::kRows)),
                    lane);
    if (together) entry.pattern = Index::Pattern::Aligned;

    const Value column = fetch(1, entry), weight = fetch(2, entry);
    Value present = code.apply(fn::isgreaterequal, {column, zero});
    if (may_be_past_end) present = code.apply(fn::bit_and, {present, live});
    const Value inside = code.convert(code.apply(fn::cond, {present, column, zero}), index_type);
    // Neighbouring rows of a band or a stencil have neighbouring columns.
    const auto at_column = [&](Axis) { return indexer.from_values(inside, Index::Pattern::Nearby); };
    const Value factor =
        element.now_at(0, element.locator.moved(element.position, element.operand(0), only(sparse.axis), at_column));
    const Value so_far = code.read(total);
    const Value sum = code.apply(fn::add, {so_far, code.apply(fn::multiply, {weight, factor})});
    code.assign(total, code.apply(fn::cond, {present, sum, so_far}));
  }
  code.enter(before);
  return total;
}

}  // namespace steep::detail::jit
