// Draws grids of numbers as SVG heat maps, one above the other, each with its axes and its scale of colours.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <steep/steep.hpp>
#include <string>
#include <vector>

#include "plot.hpp"

namespace demo {

struct Interval {
  double first, last;
};

struct HeatMap {
  std::string name;
  /// Row 0 is at the top.
  steep::Arrayf32 values;
  /// The values of the darkest and the lightest colour.
  Interval colours;
};

struct HeatMaps {
  std::string title, x_label, y_label;
  /// Where the first and the last column are, and the first and the last row. A map has at least two of each.
  Interval x, y;
  std::vector<HeatMap> maps;
};

namespace plotting {

inline constexpr std::size_t kShades = 64;
inline constexpr double kMapWidth = 590, kMapHeight = 210, kMapPitch = kMapHeight + 60;

/// Five stops of viridis, which grows ever lighter, and so can be read without colour too.
inline std::string colour(std::size_t shade) {
  constexpr std::array<std::array<double, 3>, 5> kStops{
      {{68, 1, 84}, {59, 82, 139}, {33, 145, 140}, {94, 201, 98}, {253, 231, 37}}};
  const double at = static_cast<double>(shade * (kStops.size() - 1)) / kShades;
  const auto stop = static_cast<std::size_t>(at);
  std::string text = "#";
  for (std::size_t k = 0; k < 3; ++k)
    text += fmt::format("{:02x}", std::lround(std::lerp(kStops[stop][k], kStops[stop + 1][k], at - std::floor(at))));
  return text;
}

/// Fills a box of the page, with one path for each shade. A run of one shade in a row is one stroke.
inline std::string cells(const steep::Arrayf32& values, Interval colours, double left, double top, double width) {
  using steep::Axis;
  // No more cells are drawn than the page has points.
  const auto thinned = [](const steep::Arrayf32& all, Axis axis, double points) {
    const std::size_t extent = all.shape()[axis];
    return all.slice(axis, 0, extent, static_cast<std::size_t>(std::ceil(static_cast<double>(extent) / points)));
  };
  const steep::Arrayf32 shown = thinned(thinned(values, Axis::X, width), Axis::Y, kMapHeight);
  const steep::Arrayf32 share = (shown - colours.first) / (colours.last - colours.first);
  const auto shades = steep::cast<std::uint32_t>(clamp(share * kShades, 0, kShades - 1)).to_vector();
  const std::size_t columns = shown.shape().width, rows = shown.shape().height;
  std::array<std::string, kShades> strokes;
  for (std::size_t begin = 0, end = 1; begin < shades.size(); ++end) {
    if (end % columns != 0 && shades[end] == shades[begin]) continue;
    strokes[shades[begin]] += fmt::format("M{} {}.5h{}", begin % columns, begin / columns, end - begin);
    begin = end;
  }
  std::string svg =
      fmt::format("<g transform='translate({} {}) scale({:g} {:g})' shape-rendering='crispEdges'>\n", left, top,
                  width / static_cast<double>(columns), kMapHeight / static_cast<double>(rows));
  for (std::size_t shade = 0; shade < kShades; ++shade) {
    if (!strokes[shade].empty()) svg += fmt::format("<path stroke='{}' d='{}'/>\n", colour(shade), strokes[shade]);
  }
  return svg + "</g>\n";
}

/// Calls `draw(text, position)` for each round number in an interval, which lies on a stretch of the page.
template <class Draw>
void for_each_tick(Interval values, Interval page, Draw draw) {
  const Scale round({values.first, values.last}, false, 0, 1);
  for (int k = 0; k <= round.steps; ++k) {
    const double tick = std::round(round.tick(k) / round.step) * round.step + 0.0;  // never -0
    const double share = (tick - values.first) / (values.last - values.first);
    if (share > -1e-6 && share < 1 + 1e-6) draw(fmt::format("{:g}", tick), std::lerp(page.first, page.last, share));
  }
}

/// Where the centres of the first and the last of some cells are.
inline Interval centres(double from, double length, std::size_t count) {
  const double half = length / static_cast<double>(count) / 2;
  return {from + half, from + length - half};
}

inline std::string heat_map(const HeatMaps& plot, const HeatMap& map, double top) {
  const double bottom = top + kMapHeight, key = kLeft + kMapWidth + 14;
  const Interval colours{map.colours.first,
                         map.colours.last > map.colours.first ? map.colours.last : map.colours.first + 1};
  std::string svg = label(kLeft, top - 8, map.name, "font-weight='bold'") +
                    label(-(top + bottom) / 2, 22, plot.y_label, "text-anchor='middle' transform='rotate(-90)'") +
                    cells(map.values, colours, kLeft, top, kMapWidth) +
                    cells(steep::index_f32(1, 1, kShades) + 0.5, {kShades, 0}, key, top, 14);
  for_each_tick(plot.x, centres(kLeft, kMapWidth, map.values.shape().width), [&](const std::string& text, double x) {
    svg += fmt::format("<path d='M{:.1f} {}v4' stroke='#222'/>\n", x, bottom);
    svg += label(x, bottom + 18, text, "text-anchor='middle'");
  });
  for_each_tick(plot.y, centres(top, kMapHeight, map.values.shape().height), [&](const std::string& text, double y) {
    svg += fmt::format("<path d='M{} {:.1f}h-4' stroke='#222'/>\n", kLeft, y);
    svg += label(kLeft - 8, y + 4, text, "text-anchor='end'");
  });
  for_each_tick(colours, {bottom, top},
                [&](const std::string& text, double y) { svg += label(key + 20, y + 4, text, ""); });
  return svg;
}

}  // namespace plotting

inline std::string to_svg(const HeatMaps& plot) {
  using namespace plotting;
  const double height = kTop + kMapPitch * static_cast<double>(plot.maps.size());
  std::string svg = page(height, plot.title);
  for (std::size_t k = 0; k < plot.maps.size(); ++k)
    svg += heat_map(plot, plot.maps[k], kTop + kMapPitch * static_cast<double>(k));
  return svg + label(kLeft + kMapWidth / 2, height - 18, plot.x_label, "text-anchor='middle'") + "</svg>\n";
}

}  // namespace demo
