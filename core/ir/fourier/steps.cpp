// Factors a length, and fills its table of twiddles.
#include "core/ir/fourier/steps.hpp"

#include <array>
#include <bit>

namespace steep::detail::fourier {
namespace {

/// Up to this length, a step has an entry for each twiddle. All such entries of a transform fit a cache of 1 MiB.
constexpr std::size_t kLongestListed = std::size_t{1} << 16;
/// The widest vector.
constexpr std::size_t kTablePadding = 16;

std::vector<Steps> greedy_groups(Steps steps, std::size_t most) {
  std::vector<Steps> groups;
  while (!steps.empty()) {
    std::size_t count = 1;
    while (count < steps.size() && radix_of(steps.first(count + 1)) <= most) ++count;
    groups.push_back(steps.first(count));
    steps = steps.subspan(count);
  }
  return groups;
}

Pair<double> table_entry(const Step& step, std::size_t t, std::size_t position) {
  const std::size_t length = step.span * step.radix;
  if (step.fine == 0) return root(position * t, length);
  return position < step.fine ? root_less_one(position * t, length)
                              : root((position - step.fine) * step.fine * t, length);
}

}  // namespace

std::vector<Step> steps_of(std::size_t length) {
  std::vector<Step> steps;
  std::size_t span = 1, table = 0;
  const auto take = [&](std::size_t radix) {
    if (length / span % radix != 0) return false;
    const std::size_t fine = span * radix <= kLongestListed ? 0 : std::size_t{1} << std::bit_width(span) / 2;
    const Step& step = steps.emplace_back(Step{radix, span, table, fine});
    if (step.has_twiddles()) table = step.row(radix, 0);
    span *= radix;
    return true;
  };
  for (std::size_t odd = 3; odd <= kLargestRadix; odd += 2) {
    // A 5 or a 7 would use few of the registers by itself, and has no room for a 4.
    while (take(odd)) {
      if (odd == 5 || odd == 7) take(2);
    }
  }
  while (take(4)) continue;
  take(2);
  return steps;
}

bool has_steps(std::size_t length) { return radix_of(steps_of(length)) == length; }

std::size_t radix_of(Steps steps) {
  std::size_t product = 1;
  for (const Step& step : steps) product *= step.radix;
  return product;
}

std::vector<Steps> in_groups(Steps steps, std::size_t most) {
  const std::size_t fewest = greedy_groups(steps, most).size();
  std::size_t too_little = 0;
  while (too_little + 1 < most) {
    const std::size_t middle = (too_little + most) / 2;
    if (greedy_groups(steps, middle).size() == fewest) {
      most = middle;
    } else {
      too_little = middle;
    }
  }
  return greedy_groups(steps, most);
}

std::vector<double> twiddle_table(Steps steps) {
  std::vector<double> table;
  for (const Step& step : steps) {
    if (!step.has_twiddles()) continue;
    table.resize(step.row(step.radix, 0));
    for (std::size_t t = 1; t < step.radix; ++t) {
      for (std::size_t position = 0; position < step.row_length(); ++position) {
        const auto [re, im] = table_entry(step, t, position);
        table[step.row(t, 0) + position] = re;
        table[step.row(t, 1) + position] = im;
      }
    }
  }
  table.resize(table.size() + kTablePadding);
  return table;
}

std::span<const Pair<double>> roots_of_radix(std::size_t radix) {
  static const auto all = [] {
    std::array<std::array<Pair<double>, kLargestRadix>, kLargestRadix + 1> roots{};
    for (std::size_t n = 3; n <= kLargestRadix; n += 2) {
      for (std::size_t k = 0; k < n; ++k) roots[n][k] = root(k, n);
    }
    return roots;
  }();
  return std::span(all[radix]).first(radix);
}

}  // namespace steep::detail::fourier
