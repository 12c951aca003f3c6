// Generates pads, searches, convolutions and filters.
#include <algorithm>

#include "program.hpp"

namespace steep::fuzz {

Term Program::padded(const Term& a) {
  const Shape shape = a.shape();
  const Axis axis = random_axis(shape), other = dice_.one_of(kAxes);
  const std::size_t roll = dice_.below(100), extent = shape[axis];
  if (roll < 30 && other != axis) {
    return a.map(fmt::format("permute({}, {{{}, {}}})", a.source, text(other), text(axis)),
                 [&](const auto& x) { return permute(x, {other, axis}); });
  }
  if (roll < 50) {
    const std::size_t times = 3 * shape.size() <= most_elements_ ? dice_.one_of({2U, 3U}) : 1;
    return a.map(fmt::format("repeat({}, {}, {})", a.source, text(axis), times),
                 [&](const auto& x) { return repeat(x, axis, times); });
  }
  const Edge edge = extent == 0 ? Edge::Zero : dice_.one_of(kEdges);
  const std::size_t total =
      4 * shape.size() <= most_elements_ && dice_.percent(40) ? 3 * extent : std::min<std::size_t>(extent, 3);
  const std::size_t before = (dice_.below(total + 1) + pass_) % (total + 1);
  return a.map(fmt::format("pad({}, {}, {}, {}, {})", a.source, text(axis), before, total - before, text(edge)),
               [&](const auto& x) { return pad(x, axis, before, total - before, edge); });
}

Term Program::searched(const Term& operand) {
  const bool interpolates = call_ != nullptr || dice_.percent(50);
  const Term a = interpolates ? as_real(operand) : operand;
  Shape rows = thinned(thinned(a.shape()));
  rows.width = dice_.one_of({1U, 2U, 7U, 16U, 33U});
  if (rows.size() > most_elements_) rows = rows.width;
  const Term table = fitted(converted(variable(), a.type()), rows);
  if (!interpolates) {
    return a.map(fmt::format("searchsorted(sort({}), {})", table.source, a.source),
                 [&]<class T>(const Array<T>& x) { return searchsorted(sort(table.as<T>()), x); });
  }
  const Term heights = fitted(converted(variable(), a.type()), rows);
  // A derivative needs points that stay apart.
  const bool are_apart = call_ != nullptr;
  const std::string points =
      fmt::format(fmt::runtime(are_apart ? "(index + sin({}) / 3) / 2 - 1" : "sort({})"), table.source);
  return map_real(a, fmt::format("interp({}, {}, {})", a.source, points, heights.source),
                  [&]<class T>(const Array<T>& x) {
                    const Array<T>& raw = table.as<T>();
                    return interp(x, are_apart ? (Array<T>::index(0, rows.width) + sin(raw) / 3) / 2 - 1 : sort(raw),
                                  heights.as<T>());
                  });
}

Term Program::convolved(const Term& a) {
  Shape shape = dice_.one_of<Shape>({2, 3, {1, 4}, {3, 2}, {2, 1, 2}, 29, {6, 5}, {2, 4, 4}});
  // Many taps would make a loop's passes slow, or a padded copy large.
  if (shape.size() > 8 && (passes_ > 20 || a.shape().size() > kMostElements / 32)) shape = 3;
  shape.batch = thinned(a.shape()).batch;
  const Term taps = fitted(converted(variable(), a.type()), shape);
  const Edge edge = dice_.one_of(kEdges);
  return a.map(fmt::format("convolve({}, {}, {})", a.source, taps.source, text(edge)),
               [&]<class T>(const Array<T>& x) { return convolve(x, taps.as<T>(), edge); });
}

Term Program::filtered(const Term& a) {
  if (!can_read_ || passes_ > 20) return a;
  const Term test = fitted(converted(variable(), Type::F32), thinned(a.shape()));
  const std::size_t form = dice_.below(3), size = a.shape().size();
  // Later choices look at the shape, so it must not depend on the elements.
  const auto lengthened = [&](const auto& vector) -> Any { return pad(vector, Axis::X, 0, size - vector.size()); };
  const char* source = std::array{"filter({0}, {1} > 0.123)", "nonzero({0})", "unique({0})"}[form];
  try {
    return a.map(fmt::format("/* padded */ {}", fmt::format(fmt::runtime(source), a.source, test.source)),
                 [&](const auto& x) {
                   if (form == 0) return lengthened(filter(x, test.as<float>() > 0.123));
                   return form == 1 ? lengthened(nonzero(x)) : lengthened(unique(x));
                 });
  } catch (const IndexError&) {
    // Counting is a read.
    return a.map(fmt::format("/* an IndexError, and so */ {}", a.source), [](const auto& x) { return x; });
  }
}

}  // namespace steep::fuzz
