// Lowers a sparse product: each lane adds up one row of the layout in core/ir/sliced.hpp.
#include <fmt/format.h>

#include "core/ir/sliced.hpp"
#include "jit/emit/access.hpp"
#include "jit/emit/lower.hpp"
#include "jit/source/prelude.hpp"

namespace steep::detail::jit {

Term Lowering::multiply_rows(Request sparse) {
  const Operation& op = program_[sparse.first].op;
  const std::span<const Id> in = program_[sparse.first].operands();
  const Position at = positions_[sparse.second];
  Indexer& indexer = locator_.indexer();
  const Type index_type = code_.index_type();
  const auto number = [&](std::size_t n) { return code_.let(index_type, 1, std::to_string(n), {}); };
  // Slices are padded to whole vectors.
  const auto fetch = [&](std::size_t k, const Index& index) {
    return load(code_, {lanes_.width}, program_[in[k]].op.type, kernel_.signature.array(in[k], false), index);
  };

  // Aligned rows lie side by side in one slice. Any others each find their own.
  const Index rows = locator_.coordinate(at, op.axis());
  const bool together = rows.pattern == Index::Pattern::Aligned;
  const auto [slice, lane] =
      indexer.divide(together ? Index{rows.base} : indexer.from_values(indexer.values(rows), Index::Pattern::Scattered),
                     number(sliced::kRows));
  const Term first = fetch(1, slice),
             steps = code_.apply("subtract", {fetch(1, indexer.add(slice, {number(1)})), first});

  Block* const before = code_.current();
  code_.enter(body_);
  Term total{code_.new_name("total"), op.type, at.is_uniform() ? 1 : lanes_.width, body_};
  code_.line(fmt::format("{} {} = 0;", cl_type(op.type, total.width), total.text));
  {
    const std::string counter = code_.new_name("entry");
    const Scope loop(code_, fmt::format("for (int {0} = 0; steep_any_{1}({0} < {2}); ++{0})", counter,
                                        cl_type(Type::I32, steps.width), steps.text));
    const Term k = code_.read(Type::I32, 1, counter), zero{"0", Type::I32};
    Term step = code_.apply("add", {first, k});
    const Term live = steps.width > 1 ? code_.apply("isless", {k, steps}) : Term{};
    if (steps.width > 1) step = code_.apply("cond", {live, step, zero});
    Index entry =
        indexer.add(indexer.multiply(indexer.from_values(code_.convert(step, index_type), Index::Pattern::Scattered),
                                     number(sliced::kRows)),
                    lane);
    if (together) entry.pattern = Index::Pattern::Aligned;

    const Term column = fetch(1, entry), weight = fetch(2, entry);
    Term present = code_.apply("isgreaterequal", {column, zero});
    if (steps.width > 1) present = code_.apply("and", {present, live});
    const Term inside = code_.convert(code_.apply("cond", {present, column, zero}), index_type);
    const Term factor = value({in[0], number_of(locator_.in_source(sparse.first, at, {&inside, 1}))});
    const Term so_far = code_.read(op.type, total.width, total.text);
    const Term sum = code_.apply("add", {so_far, code_.apply("multiply", {weight, factor})});
    code_.line(fmt::format("{} = {};", total.text, code_.apply("cond", {present, sum, so_far}).text));
  }
  code_.enter(before);
  return total;
}

}  // namespace steep::detail::jit
