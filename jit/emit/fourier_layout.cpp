// Chooses the rounds, the teams and the size of a launch.
#include "jit/emit/fourier_layout.hpp"

#include <algorithm>

namespace steep::detail::jit {
namespace {

// The elements that a work item holds in a round. On an H200, 8 and 32 were both slower for most lengths.
constexpr std::size_t kInRegisters = 16;
// Each of a CPU's is a vector. With AVX2, 16 spill so much that they are slower, and they take longer to compile.
constexpr std::size_t kInCpuRegisters = 8;
// Less than this is not worth waking another core for.
constexpr std::size_t kLeastElementsForCore = std::size_t{1} << 13;

/// Whether a group has at least two warps, with few idle lanes.
bool fills_warps(std::size_t items) {
  constexpr std::size_t kWarp = 32;
  return items >= 2 * kWarp && 8 * items >= 7 * divide_up(items, kWarp) * kWarp;
}

}  // namespace

FourierLayout::FourierLayout(const Program& program, Id domain, const Target& target)
    : id(program[domain].op.is<prim::Fourier>() ? domain : program.operand(domain, 0)),
      transform(program[id].op.as<prim::Fourier>().transform()),
      has_inner((program.axes(id) & axes_below(only(transform.axis))) != 0),
      steps(fourier::steps_of(transform.length)),
      span(steps[transform.first_step].span) {
  const fourier::Steps own = std::span(steps).subspan(transform.first_step, transform.end_step - transform.first_step);
  rounds = fourier::in_groups(own, target.gpu ? kInRegisters : kInCpuRegisters);
  set_size = fourier::radix_of(own);
  sets_in_line = transform.length / set_size;
  if (!target.gpu) return;

  const std::size_t largest = std::min(target.largest_group, kLargestGroup);
  for (const fourier::Steps round : rounds) {
    const std::size_t radix = fourier::radix_of(round), at_once = std::max<std::size_t>(kInRegisters / radix, 1);
    team = std::clamp(divide_up(set_size / radix, at_once), team, largest);
  }
  const std::size_t most_sets =
      std::max<std::size_t>(std::min(largest / team, kLargestGroup * kInRegisters / set_size), 1);
  // A group that takes whole rows gains nothing from more of them, and a small one waits less at its barriers.
  sets_in_group = reads_across() ? most_sets : 1;
  while (sets_in_group < most_sets && !fills_warps(sets_in_group * team)) ++sets_in_group;
}

FourierLaunch fourier_launch(const Trace& trace, Id domain, const Target& target, std::size_t memory_limit) {
  const FourierLayout layout(trace.program, domain, target);
  const Split lines(trace.shape(trace.program.operand(layout.id, prim::Fourier::kReal)), only(layout.transform.axis));
  Geometry g{.inner = lines.inner, .outer = lines.outer, .results = lines.inner * layout.sets_in_line * lines.outer};
  if (target.gpu) {
    g.local = layout.team * layout.sets_in_group;
    g.global = divide_up(g.results, layout.sets_in_group) * g.local;
    return {g};
  }

  // The lanes of a vector take neighbouring sets, within one run of those that are evenly spaced.
  const auto width = static_cast<std::size_t>(target.vector_width());
  if (layout.has_inner) {
    g.length = lines.inner;
  } else if (layout.reads_across()) {
    g.length = layout.span > 1 ? layout.span : layout.sets_in_line;
  } else {
    g.length = lines.outer;
  }
  g.vectors = divide_up(g.length, width);
  g.tasks = g.results / g.length * g.vectors;
  const std::size_t each = scratch_vectors(layout) * width * size_of(trace.type(layout.id));
  const std::size_t worth = std::min(g.results * layout.set_size / kLeastElementsForCore, memory_limit / 8 / each);
  g.share = divide_up(g.tasks, std::clamp<std::size_t>(worth, 1, target.compute_units));
  g.global = divide_up(g.tasks, g.share);
  return {g, g.global * each};
}

}  // namespace steep::detail::jit
