// A process reduces each of its blocks, and only the roots of its subtrees travel.
#include "mpi/reduction.hpp"

#include <fmt/format.h>

#include "lib/language/compose.hpp"
#include "lib/runtime/host_data.hpp"
#include "mpi/gradient_tape.hpp"

namespace steep::detail::mpi {
namespace {

/// A single number is a constant, so that kernels take it as an argument and nothing is uploaded.
Value results_of(std::span<const PartialReduction> wholes, Type type, const Shape& shape) {
  if (wholes.empty() || wholes[0].count == 0) return full(type, shape, 0);
  if (wholes.size() == 1) return full(type, shape, wholes[0].result());
  std::vector<std::uint64_t> bits;
  for (const PartialReduction& whole : wholes) bits.push_back(whole.result().bits);
  return array_from_bits(type, shape, bits);
}

Value reduce_all(std::string_view operation, Reducer reducer, const Value& part, const Partition& partition) {
  const Layout& layout = partition.layout();
  return layout.group->guard(operation, [&] {
    layout.require_part_of_rows(part.shape());
    const bool picks = reducer == Reducer::Min || reducer == Reducer::Max;
    if (picks && partition.total() == 0) throw ShapeError("the partition leaves nothing to choose from");
    // An empty part may still owe an IndexError.
    if (part.shape().size() == 0) host_elements(part, Site());
    const auto [value, moves] = GlobalReduction(reducer, part, layout).finish(operation, Tape::moves(part.node()));
    if (!moves || !Tape::is_open()) return value;

    Value result = off_tapes(value);
    GradientTape::note_reduction(result, reducer, part, layout);
    Tape::refuse(
        result, {&part, 1}, true,
        fmt::format("derivatives: the result depends on mpi::{} of an array that depends on a parameter, which "
                    "only mpi::gradient with the same partition can differentiate, and only to first order",
                    operation));
    return result;
  });
}

}  // namespace

void eval_values(std::span<const Value> values) {
  std::vector<const Value*> all;
  for (const Value& value : values) all.push_back(&value);
  eval_all(all, Site());
}

GlobalReduction::GlobalReduction(Reducer reducer, const Value& part, const Layout& layout)
    : reducer_(reducer), layout_(&layout), type_(part.type()), result_(with_extent(part.shape(), Axis::X, 1)) {
  const Tape::Pause pause;
  for (const Reducer each : interp::state_reducers(reducer)) states_.push_back(reduce_blocks(each, part, layout.block));
}

std::vector<Value> GlobalReduction::work() const {
  std::vector<Value> all;
  for (const std::vector<Value>& state : states_) all.insert(all.end(), state.begin(), state.end());
  return all;
}

std::vector<PartialReduction> GlobalReduction::own_partials() const {
  const auto first = static_cast<std::uint32_t>(divide_up(layout_->begin(), layout_->block));
  std::vector<PartialReduction> partials(result_.size(),
                                         {.reducer = reducer_, .type = type_, .first = first, .end = first});
  if (const std::vector<Value> all = work(); all.size() > 1) eval_values(all);

  std::size_t start = layout_->begin();
  for (std::size_t k = 0; k < states_[0].size() && !partials.empty(); ++k) {
    const HostMemory values = host_elements(states_.front()[k], Site());
    const HostMemory lasts = host_elements(states_.back()[k], Site());
    const std::size_t results = states_[0][k].shape().size(), in_row = results / partials.size();
    for (std::size_t n = 0; n < results; ++n) {
      const std::size_t at = n * size_of(type_), position = start + n % in_row * layout_->block;
      partials[n / in_row].append_block(interp::subtree_of(reducer_, type_,
                                                           static_cast<const std::byte*>(values.get()) + at,
                                                           static_cast<const std::byte*>(lasts.get()) + at, position,
                                                           std::min(layout_->block, layout_->end() - position)));
    }
    start += in_row * layout_->block;
  }
  return partials;
}

GlobalReduction::Result GlobalReduction::finish(std::string_view operation, bool moves) const {
  std::vector<PartialReduction> partials = own_partials();
  std::string description = layout_->describe(operation, type_);
  if (result_ != Shape()) description += fmt::format(" to {}", to_string(result_));
  PartialReduction first = partials.empty() ? PartialReduction{} : partials[0];
  first.moves = moves;
  first = layout_->group->meet(description, first);
  if (!partials.empty()) {
    partials[0] = first;
    layout_->group->join(description, std::span(partials).subspan(1));
  }
  return {results_of(partials, type_, result_), first.moves};
}

Value sum(const Value& part, const Partition& partition) { return reduce_all("sum", Reducer::Sum, part, partition); }
Value min(const Value& part, const Partition& partition) { return reduce_all("min", Reducer::Min, part, partition); }
Value max(const Value& part, const Partition& partition) { return reduce_all("max", Reducer::Max, part, partition); }

Value mean(const Value& part, const Partition& partition) {
  return exactly(fn::divide, reduce_all("mean", Reducer::Sum, part, partition), partition.total());
}

Value variance(const Value& part, const Partition& partition) {
  return exactly(fn::divide, reduce_all("variance", Reducer::SquaredDeviations, part, partition),
                 std::max<std::size_t>(partition.total(), 1) - 1);
}

}  // namespace steep::detail::mpi
