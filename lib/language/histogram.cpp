// Records histograms. A value's bin is guessed by arithmetic, and then settled against a table of the bins' edges.
//
// The edges are rounded to the array's type, as any host number is. So the float 0.7 lies in a range that starts at
// 0.7, although it is below that double, and 0.29 starts the bin that a user would write as [0.29, 0.30).
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <steep/error.hpp>
#include <steep/rearrange.hpp>

#include "core/support/float_mode.hpp"
#include "core/support/host_memory.hpp"
#include "core/support/text.hpp"
#include "lib/language/compose.hpp"

namespace steep::detail {
namespace {

/// Bounds as whole numbers over a power of ten: 0.7 and 1.15 are 70 and 115 over 100.
struct Decimals {
  double low, high, denominator;
};

/// Nothing if the bounds have so many digits that `bins` times one of them would be rounded.
std::optional<Decimals> as_decimals(double low, double high, double bins) {
  constexpr int kExactPowersOfTen = 23;
  double power = 1;
  for (int digits = 0; digits < kExactPowersOfTen; ++digits, power *= 10) {
    const Decimals whole{std::round(low * power), std::round(high * power), power};
    if (std::max(-whole.low, whole.high) * bins > 0x1p52) break;
    if (whole.low / power == low && whole.high / power == high) return whole;
  }
  return {};
}

struct EqualBins {
  std::size_t count;
  double low, high;
  std::optional<Decimals> decimals = as_decimals(low, high, static_cast<double>(count));

  /// Where bin k starts. It never falls as k rises.
  double edge(std::size_t k) const {
    if (k == 0) return low;
    if (k == count) return high;
    const auto before = static_cast<double>(k), after = static_cast<double>(count - k), all = before + after;
    // Only the division rounds, so this is the double that the edge's own decimal would be read as.
    if (decimals) return (decimals->low * after + decimals->high * before) / (all * decimals->denominator);
    // Starting from the middle puts an edge of a symmetric range at exactly 0.
    const double middle = low / 2 + high / 2, radius = high / 2 - low / 2;
    return std::clamp(middle + radius * ((before - after) / all), low, high);
  }
};

template <class T>
T rounded_up(double number) {
  const auto nearest = static_cast<T>(number);
  return nearest < number ? std::nextafter(nearest, std::numeric_limits<T>::infinity()) : nearest;
}

/// Gives each bin's least value, and then the last one's greatest.
template <class T>
void fill_edges(const EqualBins& bins, std::span<T> edges) {
  for (std::size_t k = 0; k <= bins.count; ++k) edges[k] = static_cast<T>(bins.edge(k));
  const bool distinct = std::ranges::adjacent_find(edges) == edges.end();
  if (distinct && std::isfinite(edges.front()) && std::isfinite(edges.back())) return;
  // The type is too coarse or too narrow for these edges. Rounding inwards compares each value with the true ones.
  for (std::size_t k = 0; k < bins.count; ++k) edges[k] = rounded_up<T>(bins.edge(k));
  edges.back() = -rounded_up<T>(-bins.high);
}

/// The number of the edge nearest to a value, as far as arithmetic in T can tell. It never falls as the value rises.
template <class T>
class Guess {
  using Limits = std::numeric_limits<T>;

 public:
  explicit Guess(const EqualBins& bins)
      : origin_(within(bins.low, Limits::lowest())),
        scale_(within(static_cast<double>(bins.count) / (bins.high - bins.low), Limits::min())),
        most_(static_cast<T>(bins.count)) {}

  std::int64_t operator()(T x) const {
    return static_cast<std::int64_t>(std::clamp<T>((x - origin_) * scale_ + T{0.5}, 0, most_));
  }
  Value operator()(const Value& x, Type index_type) const {
    const Value place = exactly(fn::add, exactly(fn::multiply, exactly(fn::subtract, x, origin_), scale_), 0.5);
    return convert(exactly(fn::clamp, place, 0, most_), index_type);
  }

 private:
  static T within(double number, T least) { return static_cast<T>(std::clamp<double>(number, least, Limits::max())); }

  T origin_, scale_, most_;
};

/// Each value's bin, or -1 for one outside them all.
template <class T>
Value bins_of(const Value& x, const EqualBins& bins) {
  const HostMemory memory = allocate_host((bins.count + 1) * sizeof(T));
  const std::span<T> edges(static_cast<T*>(memory.get()), bins.count + 1);
  fill_edges(bins, edges);

  // A value's guess lies between those of its bin's two edges, which bounds how far off any guess can be. That is
  // usually one bin, so one comparison settles it.
  const Guess<T> guess(bins);
  const auto last = static_cast<std::int64_t>(bins.count) - 1;
  std::int64_t most_above = 0, most_below = 0;
  for (std::size_t k = 0; k < bins.count; ++k) {
    most_above = std::max(most_above, guess(edges[k + 1]) - static_cast<std::int64_t>(k));
    most_below = std::max(most_below, static_cast<std::int64_t>(k) - guess(edges[k]));
  }

  const Value table = adopt_elements(x.type(), edges.size(), memory, edges.size());
  Value bin = exactly(fn::clamp, exactly(fn::subtract, guess(x, index_type_for(2 * bins.count)), most_above), 0, last);
  for (auto step = std::bit_floor(static_cast<std::uint64_t>(most_above + most_below)); step > 0; step /= 2) {
    const Value later = exactly(fn::min, exactly(fn::add, bin, step), last);
    bin = exactly(fn::cond, exactly(fn::isgreaterequal, x, gather(table, later, Edge::Clamp)), later, bin);
  }
  const Value inside =
      exactly(fn::bit_and, exactly(fn::isgreaterequal, x, edges.front()), exactly(fn::islessequal, x, edges.back()));
  return convert(exactly(fn::cond, inside, bin, -1), Type::I64);
}

}  // namespace

Value histogram(const Value& array, std::size_t bins, double low, double high) {
  return histogram(array, bins, low, high, record_constant(std::int64_t{1}));
}

Value histogram(const Value& array, std::size_t bins, double low, double high, const Value& weights) {
  const DefaultFloatMode mode;
  if (bins == 0 || !(low < high) || !std::isfinite((high - low) * static_cast<double>(bins))) {
    throw ArgumentError(
        fmt::format("histogram: it needs a bin and a finite range that rises, but has {} bins from {} to {}",
                    as_written(bins), low, high));
  }
  if (!broadcasts_to(weights.shape(), array.shape())) {
    throw ShapeError(fmt::format("histogram: weights of the shape {} do not broadcast to the array's {}",
                                 to_string(weights.shape()), to_string(array.shape())));
  }
  const std::size_t items = array.shape().batch;
  const Value counts = full(weights.type(), {bins, 1, 1, items}, 0);
  if (array.shape().size() == 0) return with_faults_of(counts, array, weights);

  const EqualBins equal{bins, low, high};
  Value flat(Type::I64);
  // Counts that no memory could hold are refused before their edges are computed.
  with_host_memory(bins * sizeof(std::int64_t), [&] {
    flat = array.type() == Type::F32 ? bins_of<float>(array, equal) : bins_of<double>(array, equal);
  });
  if (items > 1) {
    const Value first = exactly(fn::multiply, iota(Type::I64, Axis::Batch, {1, 1, 1, items}), bins);
    flat = exactly(fn::cond, exactly(fn::isless, flat, 0), flat, exactly(fn::add, flat, first));
  }
  return record_scatter_add(counts, flat, weights.shape().size() == 1 ? weights : spread(weights, array.shape()));
}

}  // namespace steep::detail
