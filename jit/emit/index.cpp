// Keeps the part of a position that all lanes share apart from the rest.
#include "jit/emit/index.hpp"

#include <algorithm>

namespace steep::detail::jit {

Index Indexer::from_values(const Value& values, Index::Pattern if_they_differ) const {
  return values.width() == 1 ? Index{values} : Index{zero().base, if_they_differ, values};
}

Value Indexer::values(const Index& index) {
  if (index.pattern == Index::Pattern::Same) return index.base;
  if (index.has_offsets()) return code_.let(index.base + index.offsets);
  Value lane = lane_numbers(code_.index_type(), lanes_.width);
  if (!lanes_.full()) lane = minimum(lane, lanes_.live - 1);
  return code_.let(index.base + code_.let(lane));
}

Index Indexer::add(const Index& a, const Index& b, bool keeps_alignment) {
  if (a.pattern == Index::Pattern::Same && b.pattern != Index::Pattern::Same) return add(b, a);
  if (b.pattern == Index::Pattern::Same) {
    Index sum{code_.let(a.base + b.base), a.pattern, a.offsets, a.skew};
    if (keeps_alignment || !a.is_ramp()) return sum;
    const std::optional<std::int64_t> by = signed_integer(b.base);
    const bool is_known = by && a.has_known_alignment();
    sum.skew = is_known ? static_cast<int>((a.skew + *by) & (lanes_.width - 1)) : 0;
    sum.pattern = is_known && sum.skew == 0 ? Index::Pattern::Aligned : Index::Pattern::Adjacent;
    return sum;
  }
  const Value right = values(b), left = values(a);
  return from_values(code_.let(left + right), std::max({a.pattern, b.pattern, Index::Pattern::Nearby}));
}

Index Indexer::aligned_vector(const Index& index, int number) {
  Value base = index.base;
  std::int64_t distance = number * lanes_.width - index.skew;
  // The vectors of different shifts get one name if they are equal.
  while (const auto terms = code_.terms_of(base)) {
    const std::optional<std::int64_t> known = signed_integer(terms->second);
    if (!known) break;
    base = terms->first;
    distance += *known;
  }
  return {.base = code_.let(base + literal(base.type(), distance)),
          .pattern = Index::Pattern::Aligned,
          .may_stray = index.may_stray};
}

Index Indexer::multiply(const Index& index, const Value& factor) {
  // Rows that come from dividing a ramp are mostly one row.
  return from_values(product(values(index), factor),
                     index.pattern == Index::Pattern::Nearby ? Index::Pattern::Nearby : Index::Pattern::Scattered);
}

std::pair<Index, Index> Indexer::divide(const Index& index, const Value& extent) {
  const Value whole = values(index);
  divided_ramp_ |= index.is_ramp();
  const ValueType type = whole.full_type();
  const Value quotient =
      code_.let(index.is_ramp() ? call_helper("quotient", type, type, {whole, extent}) : whole / extent);
  const Index::Pattern pattern = std::max(index.pattern, Index::Pattern::Nearby);
  return {from_values(quotient, pattern), from_values(code_.let(whole - product(quotient, extent)), pattern)};
}

}  // namespace steep::detail::jit
