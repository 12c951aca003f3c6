// Gives a term the type, shape or range that an operation needs.
#include "term.hpp"

namespace steep::fuzz {

Term converted(const Term& term, Type type) {
  if (term.type() == type) return term;
  return term.map(fmt::format("cast<{}>({})", text(type), term.source),
                  [&](const auto& a) { return with_type(type, [&]<class T>(T) -> Any { return cast<T>(a); }); });
}

Term as_real(const Term& term) { return is_real(term.type()) ? term : converted(term, Type::F32); }

Term fitted(Term term, const Shape& shape) {
  if (term.shape() == shape) return term;
  if (term.shape().size() == shape.size()) {
    return term.map(fmt::format("reshape({}, {})", term.source, text(shape)),
                    [&](const auto& a) { return reshape(a, shape); });
  }
  if (term.shape().size() == 0) {
    return term.map(fmt::format("Array<{}>::full({}, 0)", text(term.type()), text(shape)),
                    [&]<class T>(const Array<T>&) { return Array<T>::full(shape, T{}); });
  }
  for (const Axis axis : kAxes) {
    const std::size_t has = term.shape()[axis], end = has > shape[axis] ? shape[axis] : 1;
    if (has == shape[axis] || has == 1) continue;
    term = term.map(fmt::format("{}.slice({}, 0, {})", term.source, text(axis), end),
                    [&](const auto& a) { return a.slice(axis, 0, end); });
  }
  if (term.shape() == shape) return term;
  return term.map(fmt::format("spread({}, {})", term.source, text(shape)),
                  [&](const auto& a) { return spread(a, shape); });
}

Term small_whole(const Term& term) {
  const Term whole = converted(term, Type::I32);
  return converted({whole.as<std::int32_t>() % 8, fmt::format("({} % 8)", whole.source)}, term.type());
}

}  // namespace steep::fuzz
