// Reads arrays that are in memory.
//
// In a stencil, one coordinate may stray outside its axis, so that an edge needs no clamp. The load is then skipped,
// and gives 0. Only a CPU's vector may lie partly outside its row. It gets lanes from the next row, which its reader
// drops.
#include <algorithm>
#include <array>

#include "jit/emit/lower.hpp"

namespace steep::detail::jit {
namespace {

/// Adds the terms of a position to the array first, so that a CPU keeps one pointer for each row that it reads.
Value load_from_row(const Code& code, Value array, Index at, const Lanes& lanes, bool streams) {
  while (const auto terms = code.terms_of(at.base)) {
    at.base = terms->first;
    array = array + terms->second;
  }
  return load(array, at, lanes, streams);
}

}  // namespace

Value Lowering::loaded(Request request) {
  const auto [id, number] = request;
  const Position& position = positions_[number];
  if (const auto home = kernel_.homes.find(id); home != kernel_.homes.end()) {
    // A home changes, and so this leaves only the loops within the body.
    Block* block = body_;
    for (const Position::Part& part : position.parts)
      block = deeper(block, code_.deepest(std::array{part.index.base, part.index.offsets}));
    Block* const before = code_.enter(block);
    Value elements = home->second.load_at(code_, locator_, lanes_, position);
    code_.enter(before);
    return elements;
  }
  const Index at = locator_.flat(position);
  const bool gpu = code_.target().gpu, is_fast = assumptions_ != nullptr && program_.axes(id) != 0;
  if (is_fast && gpu && at.skew != 0) return loaded_in_halves(request);

  const Value array = kernel_.signature.array(id, false);
  const auto stray =
      std::ranges::find_if(position.parts, [](const Position::Part& part) { return part.index.may_stray; });
  // A work item that walks along its own row finds the next elements in the cache.
  const bool is_across = !position.parts.empty() && (position.parts[0].axes & kernel_.signature.independent) != 0;
  if (is_across && !at.has_offsets()) prefetch_along(code_, array, at.base);
  const bool streams = number == 0;
  Value elements;
  if (stray != position.parts.end()) {
    elements = guarded(array, position, *stray);
  } else if (is_fast && !gpu && at.is_ramp()) {
    elements = load_from_row(code_, array, at, lanes_, streams);
  } else {
    elements = load(array, at, lanes_, streams);
  }
  // The loads of a fast version are safe only where its assumptions hold, so they stay in that block.
  return is_fast ? code_.read(elements) : code_.let(elements);
}

Value Lowering::guarded(const Value& array, const Position& position, const Position::Part& stray) {
  const Index at = locator_.flat(position);
  const Value elements = load(array, at, lanes_);
  if (gives_zero_outside(stray.index, code_.target())) {
    const Value extent = locator_.extent(position, stray.axes);
    if (stray.index.is_ramp()) assumptions_->add_for_all(extent % lanes_.width == 0);
    // As an unsigned number, a coordinate before the axis lies beyond it.
    const Type type = unsigned_like(extent.type());
    return choose(cast(stray.index.base, type) < cast(extent, type), elements,
                  widened(literal(elements.type(), 0), elements.width()));
  }
  const Value size = locator_.size(position);
  const Value clamped = clamp_between(at.base + lane_numbers(size.type(), lanes_.width), 0, size - 1);
  return choose(usually(at.base >= 0 && at.base <= code_.let(size - lanes_.width)), elements,
                load(array, locator_.indexer().from_values(clamped, Index::Pattern::Nearby), lanes_));
}

/// Lanes that start within an aligned vector are taken from that and the next.
Value Lowering::loaded_in_halves(Request request) {
  Position position = positions_[request.second];
  const Index columns = position.parts[0].index;
  assumptions_->add_for_all(locator_.size(position) % lanes_.width == 0);
  const auto half = [&](int number) {
    Position::Part& part = position.parts[0];
    part.index = locator_.indexer().aligned_vector(columns, number);
    const Position::Part& own = positions_[0].parts[0];
    if (same(part.index.base, own.index.base) &&
        same(locator_.extent(position, part.axes), locator_.extent(positions_[0], own.axes)))
      part.index.may_stray = false;
    return value({request.first, number_of(position)});
  };
  const std::array halves{half(0), half(1)};
  std::vector<Value> lanes;
  for (int lane = columns.skew; lane < columns.skew + lanes_.width; ++lane)
    lanes.push_back(lane_of(halves[lane < lanes_.width ? 0 : 1], lane % lanes_.width));
  return code_.let(compose(std::move(lanes)));
}

}  // namespace steep::detail::jit
