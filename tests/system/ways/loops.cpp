// Between them, these have every kind of stage, carry and ending.
#include "loops.hpp"

#include <algorithm>
#include <steep/gradient.hpp>
#include <vector>

namespace steep::test {
namespace {

using enum Axis;

/// In memory, between 0.5 and 1.5, and with sums that depend on their order.
Arrayf32 data(Shape shape, std::size_t seed = 0) {
  std::vector<float> numbers(shape.size());
  for (std::size_t k = 0; k < numbers.size(); ++k)
    numbers[k] = 0.5F + static_cast<float>((k * 37 + seed * 11) % 101) / 101;
  return make(shape, numbers);
}

Arrayf32 binomial_tree(std::size_t options) {
  const Arrayf32 up = data(options) / 2;
  Arrayf32 values = data({options, 12});
  for_range(
      0, 11, [&](auto) { values = max(0.9F, up * shift(values, Y, -1, Edge::Clamp) + (1 - up) * values); }, values);
  return values.slice(Y, 0, 1);
}

/// Each column leaves by itself.
Arrayf32 columns_leave_apart(std::size_t columns) {
  Arrayf32 x = 9 * data({columns, 5}), passes = zeros_f32(columns);
  const auto shrink = [&] {
    x = 0.7F * x + 0.01F * sum(x, Y) - 1;
    passes += 1;
  };
  while_loop([&] { return min(x, Y) > 0; }, shrink, x, passes);
  return x + passes;
}

Arrayf32 elements_leave_apart(std::size_t columns) {
  Arrayf32 x = 9 * data({columns, 5});
  while_loop([&] { return x > 1; }, [&] { x = 0.5F * x + 0.01F * shift(x, Y, 1); }, x);
  return x;
}

/// Lines that are longer than a block of a scan, and than the lanes of a sum.
Arrayf32 long_lines(std::size_t count) {
  Arrayf32 x = data({150, count});
  const auto step = [&](auto) { x = cumsum(x, X) / sum(x, X) + variance(x, X) + Arrayf32(argmax(x, X)) / 200; };
  for_range(0, 3, step, x);
  return x;
}

/// A matrix and a vector for each item of a batch.
Arrayf32 small_matrices(std::size_t items) {
  const Arrayf32 a = data({3, 3, 1, items}) / 3;
  Arrayf32 p = data({3, 3, 1, items}, 1), v = data({3, 1, 1, items}, 2);
  const auto step = [&](auto) {
    p = matmul(matmul(a, p), transpose(a));
    v = matmul(p, v) / sum(v);
  };
  for_range(0, 4, step, p, v);
  return p + v;
}

/// Each element looks up its own entry of its column, and carries change places.
Arrayf32 lookups_and_swaps(std::size_t count) {
  Arrayf32 table = data({6, count}), other = data({6, count}, 1), fixed = zeros_f32(6, count), time = 0;
  Mask odd = data({1, count}) > 1;
  const Arrayf32 constant = data({6, count}, 2);
  const auto step = [&](auto k) {
    const Arrayf32 picked = gather1_floor(table, 3.9F * min(table, X));
    const Arrayf32 next = cond(odd, other, picked) * 0.9F + 0.01F * fixed + time;
    other = table;
    table = next;
    fixed = constant;
    odd = !odd;
    time += 0.001F * Arrayf32(k);
  };
  for_range(0, 5, step, table, other, fixed, odd, time);
  return table + other * time;
}

Arrayf32 recursive_filter(std::size_t samples) {
  const Arrayf32 signal = data(samples + 9);
  Arrayf32 y = data(samples + 9, 1);
  const auto sample = [&](auto k) { y(k, Range{}) += 0.5F * y(k - 1, Range{}) + signal(k, Range{}); };
  for_range(1, static_cast<std::int64_t>(samples + 9), sample, y);
  return y;
}

/// A time loop around two sweeps.
Arrayf32 implicit_steps(std::size_t count) {
  constexpr int kNodes = 10;
  Arrayf32 u = data({count, kNodes});
  const auto step = [&](auto) {
    Arrayf32 d = u + 0.1F * shift(u, Y, 1), last = zeros_f32(count);
    for_range(0, kNodes, [&](auto k) { d(Range{}, k) = last = 0.5F * (d(Range{}, k) + last); }, d, last);
    for_range(
        0, kNodes, [&](auto k) { u(Range{}, kNodes - 1 - k) = last = d(Range{}, kNodes - 1 - k) - 0.2F * last; }, u,
        last);
  };
  for_range(0, 3, step, u);
  return u;
}

/// Several results for each date, of a vector for each path.
Arrayf32 statistics_by_date(std::size_t paths) {
  Arrayf32 x = data({paths, 3}), history = zeros_f32(paths, 10), lowest = zeros_f32(10, 3), discount = 1, total = 0;
  const auto date = [&](auto t) {
    x = 0.3F * cumsum(x, Y) + 0.1F;
    history(Range{}, t) = max(x, Y);
    lowest(t, Range{}) = min(x, X) + sum(x, X);
    discount *= 0.9F;
    total += discount * Arrayf32(sum(Arrayi32(9 * x(Range{}, 1))));
  };
  for_range(0, 10, date, x, history, lowest, discount, total);
  return concat({reshape(lowest, 30), total, sum(history, Y)}, X);
}

Arrayf32 particles(std::size_t count) {
  Arrayf32 place = 4 * data(count), columns = zeros_f32(count);
  Arrayi32 visits = zeros_i32(8);
  const auto step = [&](auto) {
    visits = scatter_add(visits, Arrayi32(place), 1);
    columns = sum(data({count, 70}) * transpose(data(70)) * place, Y);
    place = 1 + abs(place - Arrayf32(max(visits) % 3)) * columns / max(columns) * 0.9F;
  };
  for_range(0, 4, step, place, visits, columns);
  return concat({place, Arrayf32(visits)}, X);
}

/// Sums that round, to a few elements and to some of many.
Arrayf32 deposits(std::size_t count) {
  Arrayf32 charge = data({count, 5}), coarse = zeros_f32(3), fine = zeros_f32(64 * count);
  const auto step = [&](auto) {
    coarse[Arrayi32(100 * charge) % 3] += charge / 7;
    fine[Arrayi32(100 * charge) % 50] += charge * max(coarse);
    charge = abs(charge - 0.1F * coarse[0] / sum(coarse)) + 1e-6F * fine[Arrayi32(10 * charge) % 50] / max(fine);
  };
  for_range(0, 4, step, charge, coarse, fine);
  return concat({coarse, fine}, X);
}

Arrayf32 several_stages(std::size_t count) {
  const Arrayf32 a = data({count, 7}), centred = a - mean(a, Y);
  Arrayf32 b = cumsum(centred / sum(abs(centred)), Y);
  b(0, Range{}) = max(b, X);
  return b - shift(b, X, 1) * min(b);
}

/// Its way back scans from the end, and sums 19 numbers over the paths in each pass.
Arrayf32 rate_greeks(std::size_t paths) {
  constexpr std::size_t kRates = 19;
  const auto price = [&](const Arrayf32& vols) {
    RNGf32 rng(4);
    Arrayf32 rates = Arrayf32::full({paths, kRates}, 0.05F);
    const auto step = [&](auto k) {
      const Arrayf32 vol = gather(vols, index_i64(1, 1, kRates) - k, Edge::Zero);
      rates *= exp(vol * (cumsum(vol * rates / (1 + rates), Y) + rng_normal_make(rng, paths)));
    };
    for_range(0, 8, step, rates);
    return mean(sum(rates * rates, Y));
  };
  return gradient(price, 0.2F + 0.01F * index_f32(1, 1, kRates)).by[0];
}

/// Its way back is a loop with a test around another.
Arrayf32 slopes_of_roots(std::size_t count) {
  const auto roots = [](const Arrayf32& a) {
    Arrayf32 root = a;
    while_loop([&] { return abs(root * root - a) > 1e-4F * a; }, [&] { root = (root + a / root) / 2; }, root);
    return sum(root);
  };
  return gradient(roots, 1 + index_f32(0, count)).by[0];
}

}  // namespace

Arrayf32 rates_by_path(std::size_t paths, int steps, bool on_host) {
  constexpr std::size_t kRates = 40;
  const Arrayf32 volatility = 0.1F * data({1, kRates});
  RNGf32 rng(1);
  Arrayf32 rates = spread(0.05F * data({1, kRates}), {paths, kRates});
  const auto step = [&](auto) {
    rates *= exp(volatility * (cumsum(rates / (1 + rates), Y) + rng_normal_make(rng, paths)));
  };
  for (int n = 0; n < steps && on_host; ++n) step(n);
  if (!on_host) for_range(0, steps, step, rates);
  return sum(cumsum(rates.slice(Y, 20, kRates), Y), Y) / product(1 + rates.slice(Y, 0, 20), Y);
}

Arrayf32 expected_exposure(std::size_t paths, int dates, bool on_host) {
  RNGf32 rng(2);
  Arrayf32 x = zeros_f32(paths);
  const auto next_mean = [&] {
    x += rng_normal_make(rng, paths) - 0.1F * x;
    return mean(max(x, 0));
  };
  if (on_host) {
    std::vector<Arrayf32> means(static_cast<std::size_t>(dates));
    std::ranges::generate(means, next_mean);
    return concat(means, X);
  }
  Arrayf32 means = zeros_f32(static_cast<std::size_t>(dates));
  for_range(0, dates, [&](auto t) { means[t] = next_mean(); }, means, x);
  return means;
}

Arrayf32 basket(std::size_t paths) {
  constexpr std::size_t kAssets = 5;
  const Arrayf32 factor = 0.1F * data({kAssets, kAssets});
  eval(factor);
  RNGf32 rng(3);
  Arrayf32 prices = ones_f32(paths, kAssets);
  for_range(0, 6, [&](auto) { prices *= exp(matmul(factor, rng_normal_make(rng, prices.shape()))); }, prices);
  return min(prices, Y);
}

Arrayf32 thomas(std::size_t count, std::size_t length, Axis axis) {
  const Shape shape = axis == X ? Shape(length, count) : Shape(count, length);
  const auto at = [&](Arrayf32& a, const Arrayi64& k) { return axis == X ? a(k, Range{}) : a(Range{}, k); };
  const auto last = static_cast<std::int64_t>(length) - 1;
  Arrayf32 off = data(shape, 1), c = Arrayf32::full(shape, 0), d = data(shape);
  const auto eliminate = [&](auto k) {
    const Arrayf32 pivot = 4 - at(off, k) * at(c, k - 1);
    at(c, k) = at(off, k) / pivot;
    at(d, k) = (at(d, k) - at(off, k) * at(d, k - 1)) / pivot;
  };
  for_range(1, last + 1, eliminate, c, d);
  for_range(1, last + 1, [&](auto k) { at(d, last - k) += -at(c, last - k) * at(d, last - k + 1); }, d);
  return d;
}

Arrayf32 wave(std::size_t width, int steps) {
  Arrayf32 u = data({width, 12}), before = u, record = zeros_f32(width, 64);
  const auto step = [&](auto t) {
    const auto beside = [&](Axis axis) { return shift(u, axis, 1, Edge::Zero) + shift(u, axis, -1, Edge::Zero); };
    const Arrayf32 next = 1.2F * u - before + 0.2F * (beside(X) + beside(Y));
    before = u;
    u = next;
    u(0, 3) += 1;
    record(Range{}, t % 64) = u(Range{}, 5);
  };
  for_range(0, steps, step, u, before, record);
  return concat({record, u, before}, Y);
}

Arrayf32 power_iteration(std::size_t size) {
  const Arrayf32 weights = data(size);
  Arrayf32 v = data(size, 1), change = 1;
  Arrayi32 passes = 0;
  const auto step = [&] {
    const Arrayf32 w = weights * v + shift(v, X, 1), next = w / sqrt(dot_product(w, w));
    change = max(abs(next - v));
    v = next;
    passes += 1;
  };
  while_loop([&] { return change > 1e-3F && passes < 11; }, step, v, change, passes);
  return v + Arrayf32(passes);
}

const std::map<std::string, LoopProgram>& loop_programs() {
  static const std::map<std::string, LoopProgram> kPrograms{
      {"Rates", [](std::size_t paths) { return rates_by_path(paths, 5, false); }},
      {"RatesInHostLoop", [](std::size_t paths) { return rates_by_path(paths, 7, true); }},
      {"Basket", basket},
      {"ThomasAlongX", [](std::size_t count) { return thomas(count, 11, X); }},
      {"ThomasAlongY", [](std::size_t count) { return thomas(count, 11, Y); }},
      {"BinomialTree", binomial_tree},
      {"ColumnsLeaveApart", columns_leave_apart},
      {"ElementsLeaveApart", elements_leave_apart},
      {"LongLines", long_lines},
      {"SmallMatrices", small_matrices},
      {"LookupsAndSwaps", lookups_and_swaps},
      {"RecursiveFilter", recursive_filter},
      {"ImplicitSteps", implicit_steps},
      {"ExpectedExposure", [](std::size_t paths) { return expected_exposure(paths, 9, false); }},
      {"ExpectedExposureInHostLoop", [](std::size_t paths) { return expected_exposure(paths, 14, true); }},
      {"StatisticsByDate", statistics_by_date},
      {"RateGreeks", rate_greeks},
      {"SlopesOfRoots", slopes_of_roots},
      {"Particles", particles},
      {"Deposits", deposits},
      {"Wave", [](std::size_t width) { return wave(width, 7); }},
      {"PowerIteration", power_iteration},
      {"SeveralStages", several_stages}};
  return kPrograms;
}

}  // namespace steep::test
