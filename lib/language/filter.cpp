// Records the operations whose length depends on their elements. Each counts a mask now, and compacts when it is read.
#include <fmt/format.h>

#include <numeric>
#include <steep/error.hpp>
#include <steep/numeric.hpp>
#include <steep/rearrange.hpp>

#include "lib/language/compose.hpp"
#include "lib/runtime/evaluate.hpp"
#include "lib/trace/body.hpp"
#include "lib/trace/tape.hpp"

namespace steep::detail {
namespace {

void require_no_body(std::string_view operation) {
  if (const Body* const body = Body::recording()) {
    throw ArgumentError(fmt::format(
        "{}: the length of its result depends on the elements, which are not known in the body of {}; use it before "
        "or after that, or keep the shape and choose with cond",
        operation, body->name()));
  }
}

/// A mask in memory, and how many of its elements hold.
struct CountedMask {
  CountedMask(const char* operation, const Value& given) {
    // A derivative takes these as constants. Computed again under Math::Fast, the mask might have another count.
    const bool is_taped = Tape::is_open();
    const Tape::Pause pause;
    mask = is_taped ? duplicate(given) : given;
    if (mask.shape().size() == 0) return;
    tally = record({prim::Tally{}, Type::I64}, prim::Tally::shape_for(mask.shape()), {&mask});
    const Site site(operation, 0);
    evaluate(std::array{&tally.node(), &mask.node()}, site);
    std::vector<std::int64_t> counts(tally.shape().size());
    read_exactly(operation, tally, counts.data(), counts.size(), site);
    count = static_cast<std::size_t>(std::reduce(counts.begin(), counts.end()));
  }

  Value mask{Type::Bool}, tally{Type::I64};
  std::size_t count = 0;
};

Value compacted(const char* operation, const Value& array, const Value& mask) {
  const CountedMask kept(operation, mask);
  if (kept.count == 0) return with_faults_of(full(array.type(), 0, 0), array, mask);
  return record({prim::Compact{}, array.type()}, kept.count, {&kept.mask, &kept.tally, &array});
}

}  // namespace

Value filter(const Value& array, const Value& keep) {
  require_no_body("filter");
  if (!can_broadcast(keep.shape(), array.shape())) {
    throw ShapeError(fmt::format("filter: the mask has the shape {}, which does not broadcast to the array's {}",
                                 to_string(keep.shape()), to_string(array.shape())));
  }
  return compacted("filter", array, spread(convert(keep, Type::Bool), array.shape()));
}

Value nonzero(const Value& array) {
  require_no_body("nonzero");
  const CountedMask kept("nonzero", convert(array, Type::Bool));
  if (kept.count == 0) return with_faults_of(full(Type::I64, 0, 0), array);
  return record({prim::Compact{}, Type::I64}, kept.count, {&kept.mask, &kept.tally});
}

Value unique(const Value& array) {
  require_no_body("unique");
  Value row = reshape(array, array.shape().size());
  const std::size_t length = row.shape().width;
  if (length <= 1) return row;
  const Value sorted = sort(convert(row, arithmetic_type(row.type())), Axis::X);
  const Value earlier = slice(sorted, Axis::X, 0, length - 1, 1), later = slice(sorted, Axis::X, 1, length, 1);
  Value repeats = exactly(fn::isequal, earlier, later);
  // Only NaNs follow a NaN, and they count as one.
  if (is_real(row.type())) repeats = exactly(fn::bit_or, repeats, exactly(fn::isnan, earlier));
  const Value is_new = concat({full(Type::Bool, 1, 1), exactly(fn::bit_not, repeats)}, Axis::X);
  return convert(compacted("unique", sorted, is_new), row.type());
}

}  // namespace steep::detail
