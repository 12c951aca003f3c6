// An index is in each iteration's own line if it names a box that starts where the owners do, whatever the pass.
#include "lib/language/lines.hpp"

#include <cstdint>
#include <steep/rearrange.hpp>
#include <utility>

#include "lib/language/moving_box.hpp"

namespace steep::detail {
namespace {

std::optional<Box> owners_of(const MovingBox<Node*>& box) {
  Box owners = Box::whole(box.shape);
  for (const Axis axis : kAxes) {
    if (box.shape[axis] == 1) continue;
    const AffineIndex& start = box.starts[ordinal(axis)];
    if (!start.terms.empty()) return {};
    owners.origin[ordinal(axis)] = static_cast<std::size_t>(start.base);
  }
  return owners;
}

MovingBox<Node*> at_rest(const Box& box) {
  MovingBox<Node*> resting{{}, box.shape};
  for (const Axis axis : kAxes) resting.starts[ordinal(axis)].base = static_cast<std::int64_t>(box.first(axis));
  return resting;
}

}  // namespace

Lines::Lines(const Box& owners, const Shape& array, Value elements)
    : owners_(owners),
      owned_(owners.widened(array, kAllAxes ^ long_axes(owners.shape))),
      array_(array),
      elements_(std::move(elements)) {}

std::optional<Lines> Lines::named_by(const AffineIndex& index, const Value& array) {
  const auto box = box_of(index, array.shape());
  const std::optional<Box> owners = box ? owners_of(*box) : std::nullopt;
  if (!owners) return {};
  return Lines(*owners, array.shape(), array);
}

std::optional<MovingBox<Node*>> Lines::locate(const AffineIndex& index) const {
  auto box = box_of(index, array_);
  if (!box || owners_of(*box) != owners_) return {};
  if (is_whole()) return box;
  for (const Axis axis : kAxes) box->starts[ordinal(axis)].base -= static_cast<std::int64_t>(owned_.first(axis));
  return box;
}

std::optional<Value> Lines::read(const AffineIndex& index) const {
  const auto box = locate(index);
  if (!box) return {};
  return reshape(record_slices(elements_, *box), index.shape());
}

std::optional<Lines> Lines::after_write(const AffineIndex& index, const Value& values) const {
  const auto box = locate(index);
  if (!box) return {};
  return Lines(owners_, array_, record_update(Combine::Replace, elements_, *box, spread(values, index.shape())));
}

Value Lines::part() const { return is_whole() ? record_slices(elements_, at_rest(owned_)) : elements_; }

Value Lines::put_into(const Value& old) const {
  return is_whole() ? elements_ : record_update(Combine::Replace, old, at_rest(owned_), elements_);
}

}  // namespace steep::detail
