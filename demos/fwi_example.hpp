// What fwi inverts when it is given no files: an earth, a first guess at it, and a line of shots.
#pragma once

#include <numbers>

#include "fwi.hpp"

namespace demo::fwi {

/// Folded layers that grow faster with depth, with a fault on the right, and a slow lens of gas on the left.
inline Arrayf32 example_earth() {
  const Shape shape{120, 40};
  const Arrayf32 x = Arrayf32::index(Axis::X, shape), z = Arrayf32::index(Axis::Y, shape);
  const Arrayf32 fold = 3 * sin(2 * std::numbers::pi / 110 * (x - 12)), fault = cond(x > 70 + z / 2, 4, 0);
  const Arrayf32 layer = max(0, floor((z + fold - fault) / 8));
  const Mask lens = hypot((x - 40) / 11, (z - 17) / 3) < 1;
  return cond(lens, 1750, 1700 + 280 * layer);
}

/// About a Gaussian blur, with a standard deviation of some cells.
inline Arrayf32 blurred(Arrayf32 model, int cells) {
  const auto average = [&](auto) {
    for (const Axis axis : {Axis::X, Axis::Y})
      model = (shift(model, axis, 1, Edge::Clamp) + 2 * model + shift(model, axis, -1, Edge::Clamp)) / 4;
  };
  for_range(0, 2 * cells * cells, average, model);
  return model;
}

/// Spreads shots evenly along the second row. Each is recorded in every cell of that row.
inline void add_shots(Survey& survey, int shots, int columns) {
  for (int shot = 0; shot < shots; ++shot) {
    survey.sources.push_back({static_cast<int>((shot + 0.5) * columns / shots), 1});
    for (int column = 0; column < columns; ++column)
      survey.receivers.push_back({{column, 1}, survey.sources.size() - 1});
  }
}

}  // namespace demo::fwi
