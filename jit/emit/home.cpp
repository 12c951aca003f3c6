// A work item's own memory holds the computed type, so that nothing is converted on the way.
#include "jit/emit/home.hpp"

namespace steep::detail::jit {

void prefetch_along(Code& code, const Value& array, const Value& place) {
  const auto* const loop = place.block() != nullptr ? std::get_if<For>(&place.block()->owner) : nullptr;
  const bool is_short = loop != nullptr && loop->unroll.how == Unroll::How::ByPasses;
  if (!is_short || array.full_type().points_to != Space::Global || code.target().nvidia_capability == 0) return;
  Block* const before = code.enter(place.block()->parent);
  const Value last = code.variable(code.new_name("last_place"), {code.index_type()}, 0);
  code.enter(before);
  // The first pass knows no distance. A guess far outside the array would cost a walk through the page tables.
  const Value earlier = choose(loop->counter == loop->first, place, last);
  code.add(statement::Call{call_helper("prefetch_along", {Type::U64}, {}, {array + place, array + earlier})});
  code.assign(last, place);
}

Value Home::load_at(Code& code, Locator& locator, const Lanes& lanes, const Position& position) const {
  const Index at = locator.flat(locator.broadcast(position, axes));
  if (is_whole() && !at.has_offsets()) prefetch_along(code, array, at.base);
  if (is_whole()) return code.read(load(array, at, lanes));
  const auto vector_at = [&](const Value& place) {
    const Value own = code.let(first + code.let(place * stride));
    prefetch_along(code, array, own);
    return load(array, own);
  };
  if (at.pattern == Index::Pattern::Same) return code.read(reinterpret(vector_at(at.base), type));

  // Each lane has a position of its own.
  const Value places = locator.indexer().values(at);
  std::vector<Value> elements;
  for (int lane = 0; lane < lanes.width; ++lane) {
    const Value vector = vector_at(lane_of(places, lane));
    elements.push_back(vector.width() == 1 ? vector : lane_of(vector, lane));
  }
  return code.read(reinterpret(compose(std::move(elements)), type));
}

void Home::store_at(Code& code, Locator& locator, const Lanes& lanes, const Position& position,
                    const Value& value) const {
  const Index at = locator.flat(locator.broadcast(position, axes));
  if (is_whole()) return code.store(array, at, at.pattern == Index::Pattern::Same ? Lanes{} : lanes, value);
  code.store(array, code.let(first + code.let(at.base * stride)), reinterpret(value, array.type()));
}

}  // namespace steep::detail::jit
