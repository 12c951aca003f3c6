// Keeps the part of a position that all lanes share apart from the rest.
#include "jit/emit/index.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "jit/source/prelude.hpp"

namespace steep::detail::jit {

Term Indexer::binary(const Term& a, std::string_view op, const Term& b) {
  if (a.text == "0" && op != "-") return op == "+" ? b : a;
  if (b.text == "0" && op == "+") return a;
  return code_.let(a.type, std::max(a.width, b.width), fmt::format("{} {} {}", a.text, op, b.text), {a, b});
}

Index Indexer::from_values(const Term& values, Index::Pattern if_they_differ) const {
  return values.width == 1 ? Index{values} : Index{zero().base, if_they_differ, values};
}

Term Indexer::values(const Index& index) {
  if (index.pattern == Index::Pattern::Same) return index.base;
  if (index.has_offsets()) return binary(index.base, "+", index.offsets);
  const Type type = code_.index_type();
  std::string lane = lane_numbers(type, lanes_.width);
  if (!lanes_.full()) lane = fmt::format("min({}, ({})({} - 1))", lane, cl_type(type, lanes_.width), lanes_.live.text);
  return binary(index.base, "+", code_.let(type, lanes_.width, lane, {lanes_.live}));
}

Index Indexer::add(const Index& a, const Index& b, bool keeps_alignment) {
  if (a.pattern == Index::Pattern::Same && b.pattern != Index::Pattern::Same) return add(b, a);
  if (b.pattern == Index::Pattern::Same) {
    const bool loses_alignment = a.pattern == Index::Pattern::Aligned && !keeps_alignment && b.base.text != "0";
    return {binary(a.base, "+", b.base), loses_alignment ? Index::Pattern::Adjacent : a.pattern, a.offsets};
  }
  return from_values(binary(values(a), "+", values(b)), std::max({a.pattern, b.pattern, Index::Pattern::Nearby}));
}

Index Indexer::multiply(const Index& index, const Term& factor) {
  // Rows that come from dividing a ramp are mostly one row.
  return from_values(binary(values(index), "*", factor),
                     index.pattern == Index::Pattern::Nearby ? Index::Pattern::Nearby : Index::Pattern::Scattered);
}

std::pair<Index, Index> Indexer::divide(const Index& index, const Term& extent) {
  const Term whole = values(index);
  divided_ramp_ |= index.is_ramp();
  const Term quotient = index.is_ramp()
                            ? code_.let(whole.type, whole.width,
                                        fmt::format("steep_quotient_{}({}, {})", cl_type(whole.type, whole.width),
                                                    whole.text, extent.text),
                                        {whole, extent})
                            : binary(whole, "/", extent);
  const Index::Pattern pattern = std::max(index.pattern, Index::Pattern::Nearby);
  return {from_values(quotient, pattern), from_values(binary(whole, "-", binary(quotient, "*", extent)), pattern)};
}

}  // namespace steep::detail::jit
