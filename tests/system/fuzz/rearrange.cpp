// Generates views, joins, gathers and scatters.
#include <algorithm>

#include "program.hpp"

namespace steep::fuzz {
namespace {

/// A mask must be cast before it can be an index.
template <class T>
Array<std::conditional_t<std::is_same_v<T, bool>, std::int32_t, T>> as_index(const Array<T>& index) {
  return index;
}

}  // namespace

Term Program::view(const Term& a) {
  Shape shape = a.shape();
  const Axis axis = random_axis(shape);
  const std::size_t extent = shape[axis], roll = dice_.below(100);
  if (roll < 15) return a.map(fmt::format("transpose({})", a.source), [](const auto& x) { return transpose(x); });
  if (roll < 27)
    return a.map(fmt::format("reverse({}, {})", a.source, text(axis)), [&](const auto& x) { return reverse(x, axis); });
  if (roll < 60) {
    const Edge edge = dice_.one_of(kEdges);
    const int reach = dice_.percent(60) ? 2 : static_cast<int>(extent) + 2, first = dice_.between(-reach, reach);
    const int by = first + (dice_.percent(30) ? static_cast<int>(pass_) : 0);
    return a.map(fmt::format("shift({}, {}, {}, {})", a.source, text(axis), by, text(edge)),
                 [&](const auto& x) { return shift(x, axis, by, edge); });
  }
  if (roll < 80) {
    const std::size_t begin = dice_.below(extent / 2 + 1), end = extent - dice_.below(extent / 3 + 1);
    const std::size_t step = dice_.one_of({1U, 1U, 1U, 2U, 3U, 16U});
    return a.map(fmt::format("{}.slice({}, {}, {}, {})", a.source, text(axis), begin, end, step),
                 [&](const auto& x) { return x.slice(axis, begin, end, step); });
  }
  if (roll < 87) return fitted(a, shape_);
  const Axis other = dice_.one_of(kAxes);
  const std::size_t factor = dice_.one_of({2U, 3U, 4U, 16U});
  if (roll < 91 && shape[other] == 1 && shape.size() * factor <= most_elements_) {
    shape[other] = factor;
  } else if (extent > 0) {
    const std::size_t moved = extent % factor == 0 ? factor : extent;
    shape[axis] /= moved;
    shape[other] *= moved;
  }
  return fitted(a, shape);
}

Term Program::joined(const Term& a) {
  Shape shape = a.shape();
  const Axis axis = dice_.percent(70) ? random_axis(shape) : dice_.one_of(kAxes);
  const std::size_t extent = shape[axis];
  shape[axis] = dice_.below(extent + 1);
  const Term other = variable();
  const Term b = fitted(converted(other, a.type()), thinned(shape));
  if (3 * a.shape().size() <= most_elements_ && dice_.percent(50)) {
    const bool three = dice_.percent(40);
    return a.map(fmt::format("concat({{{}, {}{}}}, {})", a.source, b.source, three ? ", " + a.source : "", text(axis)),
                 [&]<class T>(const Array<T>& x) {
                   return three ? concat({x, b.as<T>(), x}, axis) : concat({x, b.as<T>()}, axis);
                 });
  }
  if (b.shape()[axis] > extent) return a;
  const std::size_t places = extent - b.shape()[axis] + 1, begin = (dice_.below(places) + pass_) % places;
  return a.map(fmt::format("with_slice({}, {}, {}, {})", a.source, text(axis), begin, b.source),
               [&]<class T>(const Array<T>& x) { return with_slice(x, axis, begin, b.as<T>()); });
}

/// Indices of any type. They lie within the extent, unless the program may have bad ones.
Term Program::indices(const Shape& shape, std::size_t extent) {
  const Term raw = converted(partner(shape), Type::U32);
  const std::size_t limit = extent + (bad_indices_ && dice_.percent(50) ? 1 : 0);
  const std::uint32_t factor = dice_.one_of({1U, 1U, 2654435761U});
  const Term inside{raw.as<std::uint32_t>() * factor % limit,
                    fmt::format("({} * {}U % {})", raw.source, factor, limit)};
  return converted(inside, dice_.one_of({Type::I32, Type::U32, Type::I64, Type::U64, Type::F32}));
}

Term Program::gathered(const Term& carried) {
  // In a loop of elementwise work, the table is fixed and the indices change.
  const Term a = only_elementwise_ ? variables_.front() : carried;
  const Shape shape = a.shape();
  if (shape.size() == 0) return carried;
  const std::size_t roll = dice_.below(100);
  if (roll < 20) {
    const Term x = partner(shape);
    return {std::visit([](const auto& from, const auto& at) -> Any { return gather1_floor(from, as_index(at)); },
                       a.array, x.array),
            fmt::format("gather1_floor({}, {})", a.source, x.source)};
  }
  if (roll < 35) {
    const Term x = converted(partner(shape), Type::F32);
    const Term y = converted(fitted(variable(), x.shape()), Type::I32);
    return a.map(fmt::format("gather2_floor({}, {}, {})", a.source, x.source, y.source),
                 [&](const auto& from) { return gather2_floor(from, x.as<float>(), y.as<std::int32_t>()); });
  }
  if (roll < 45 && shape.depth * shape.batch == 1) {
    const Term x = converted(indices(carried.shape(), shape.width), Type::I32);
    const Term y = converted(indices(x.shape(), shape.height), Type::I64);
    return a.map(fmt::format("{}({}, {})", a.source, x.source, y.source),
                 [&](const auto& from) { return from(x.as<std::int32_t>(), y.as<std::int64_t>()); });
  }
  const bool checked = roll < 70;
  const Edge edge = dice_.one_of(kEdges);
  const Term flat = checked ? indices(carried.shape(), shape.size()) : only_elementwise_ ? carried : variable();
  const auto apply = [&](const auto& from, const auto& at) -> Any {
    return checked ? from[as_index(at)] : gather(from, as_index(at), edge);
  };
  return {std::visit(apply, a.array, flat.array),
          checked ? fmt::format("{}[{}]", a.source, flat.source)
                  : fmt::format("gather({}, {}, {})", a.source, flat.source, text(edge))};
}

Term Program::scattered(const Term& a) {
  if (a.shape().size() == 0) return a;
  const Term flat = converted(indices(a.shape(), a.shape().size()), Type::I64);
  const Term values = converted(partner(flat.shape()), a.type());
  if (dice_.percent(50)) {
    return a.map(fmt::format("scatter({}, {}, {})", a.source, flat.source, values.source),
                 [&]<class T>(const Array<T>& x) { return scatter(x, flat.as<std::int64_t>(), values.as<T>()); });
  }
  return a.map(fmt::format("scatter_add({}, {}, {})", a.source, flat.source, values.source),
               [&]<class T>(const Array<T>& x) { return scatter_add(x, flat.as<std::int64_t>(), values.as<T>()); });
}

}  // namespace steep::fuzz
