// Lowers a sparse product: each lane adds up one row of the layout in core/ir/sliced.hpp.
#include "core/ir/sliced.hpp"
#include "jit/emit/lower.hpp"

namespace steep::detail::jit {

Value Lowering::multiply_rows(Request sparse) {
  const Operation& op = program_[sparse.first].op;
  const std::span<const Id> in = program_[sparse.first].operands();
  const Position at = positions_[sparse.second];
  Indexer& indexer = locator_.indexer();
  const Type index_type = code_.index_type();
  const auto number = [&](std::size_t n) { return literal(index_type, n); };
  // Slices are padded to whole vectors.
  const auto fetch = [&](std::size_t k, const Index& index) {
    return code_.let(load(kernel_.signature.array(in[k], false), index, {lanes_.width}));
  };

  // Aligned rows lie side by side in one slice. Any others each find their own.
  const Index rows = locator_.coordinate(at, op.axis());
  const bool together = rows.pattern == Index::Pattern::Aligned;
  const auto [slice, lane] =
      indexer.divide(together ? Index{rows.base} : indexer.from_values(indexer.values(rows), Index::Pattern::Scattered),
                     number(sliced::kRows));
  const Value first = fetch(1, slice),
              steps = code_.apply("subtract", {fetch(1, indexer.add(slice, {number(1)})), first});

  Block* const before = code_.enter(body_);
  Value total =
      code_.variable(code_.new_name("total"), {op.type, at.is_uniform() ? 1 : lanes_.width}, literal(op.type, 0));
  {
    const Value k = code_.counter(code_.new_name("entry"), Type::I32), zero = 0;
    const Scope loop(code_, For{k, 0, any_lane(k < steps), k + 1});
    Value step = code_.apply("add", {first, k});
    const Value live = steps.width() > 1 ? code_.apply("isless", {k, steps}) : Value{};
    if (steps.width() > 1) step = code_.apply("cond", {live, step, zero});
    Index entry =
        indexer.add(indexer.multiply(indexer.from_values(code_.convert(step, index_type), Index::Pattern::Scattered),
                                     number(sliced::kRows)),
                    lane);
    if (together) entry.pattern = Index::Pattern::Aligned;

    const Value column = fetch(1, entry), weight = fetch(2, entry);
    Value present = code_.apply("isgreaterequal", {column, zero});
    if (steps.width() > 1) present = code_.apply("and", {present, live});
    const Value inside = code_.convert(code_.apply("cond", {present, column, zero}), index_type);
    const Value factor = value({in[0], number_of(locator_.in_source(sparse.first, at, {&inside, 1}))});
    const Value so_far = code_.read(total);
    const Value sum = code_.apply("add", {so_far, code_.apply("multiply", {weight, factor})});
    code_.assign(total, code_.apply("cond", {present, sum, so_far}));
  }
  code_.enter(before);
  return total;
}

}  // namespace steep::detail::jit
