// Walks the values that are written, and nothing else.
#include "interp/patch.hpp"

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "core/ir/primitives.hpp"
#include "core/support/host_memory.hpp"
#include "interp/fixed_sum.hpp"
#include "interp/positions.hpp"
#include "interp/reducers.hpp"

namespace steep::detail::interp {
namespace {

template <class T>
void write_run(Combine combine, T* array, std::size_t first, const T* values, std::size_t count, Undo& undo) {
  T* const to = array + first;
  undo.note(array, to, count * sizeof(T));
  for (std::size_t i = 0; i < count; ++i) to[i] = combined(combine, to[i], values[i]);
}

template <class T>
void update_box(prim::Update update, std::span<const Source> operands, T* array, Undo& undo) {
  const Shape& shape = operands[0].shape;
  const Source& values = operands[1];
  Coordinates start{};
  for (const Axis axis : kAxes) {
    if (!has(update.axes, axis)) continue;
    const Source& number = operands[update.start_operand(axis)];
    const auto first = with_type(number.type, [&]<class I>(I) { return static_cast<std::int64_t>(*number.as<I>()); });
    if (first < 0 || first > extent(shape, axis) - extent(values.shape, axis)) return;
    start[ordinal(axis)] = first;
  }
  each_run(values.shape, {0, values.shape.size()}, [&](Coordinates at, std::size_t done, std::size_t count) {
    for (const Axis axis : kAxes) at[ordinal(axis)] += start[ordinal(axis)];
    write_run(update.combine, array, flat_position(shape, at), values.as<T>() + done, count, undo);
  });
}

/// Calls `visit(position, value)` for each value of a scatter that lies inside its base.
template <class T>
void each_value(std::span<const Source> operands, const auto& visit) {
  const Source &flat = operands[1], &values = operands[2];
  const std::size_t size = operands[0].shape.size(), count = flat.shape.size(), step = values.shape.size() == 1 ? 0 : 1;
  for (std::size_t i = 0; i < count; ++i) {
    const auto to = static_cast<std::size_t>(flat.as<std::int64_t>()[i]);
    if (to < size) visit(to, values.as<T>()[i * step]);
  }
}

template <class T>
void sum_values(std::span<const Source> operands, T* array, Undo& undo) {
  const auto fill = [&](auto& sums) {
    each_value<T>(operands, [&](std::size_t to, T value) { sums[to].look_at(value); });
    each_value<T>(operands, [&](std::size_t to, T value) { sums[to].add(value); });
  };
  const auto finish = [&](std::size_t to, const FixedSum<T>& sum) {
    if (sum.is_empty()) return;
    const T total = sum.added_to(array[to]);
    write_run(Combine::Replace, array, to, &total, 1, undo);
  };
  const std::size_t size = operands[0].shape.size();
  if (fixed_point::slots_for(size, operands[1].shape.size()) == size) {
    const HostMemory memory = allocate_host(size * sizeof(FixedSum<T>));
    const std::span sums(static_cast<FixedSum<T>*>(memory.get()), size);
    std::uninitialized_default_construct(sums.begin(), sums.end());
    fill(sums);
    for (std::size_t to = 0; to < size; ++to) finish(to, sums[to]);
  } else {
    std::unordered_map<std::size_t, FixedSum<T>> sums;
    fill(sums);
    for (const auto& [to, sum] : sums) finish(to, sum);
  }
}

template <class T>
void scatter_values(prim::Scatter scatter, std::span<const Source> operands, T* array, Undo& undo) {
  if constexpr (std::floating_point<T>) {
    if (scatter.addition == Addition::FixedPoint) return sum_values(operands, array, undo);
  }
  each_value<T>(operands, [&](std::size_t to, T value) { write_run(scatter.combine, array, to, &value, 1, undo); });
}

}  // namespace

Undo::~Undo() {
  std::size_t end = before_.size();
  for (; !places_.empty(); places_.pop_back()) {
    end -= places_.back().bytes;
    std::memcpy(places_.back().at, &before_[end], places_.back().bytes);
  }
}

bool Undo::watches(const void* array) const { return std::ranges::find(arrays_, array) != arrays_.end(); }

bool Undo::has_outgrown(const void* array, std::size_t bytes) const {
  return (watches(array) && before_.size() + places_.size() * sizeof(Place) > bytes) ||
         (outer_ != nullptr && outer_->has_outgrown(array, bytes));
}

void Undo::note(const void* array, void* place, std::size_t bytes) {
  if (outer_ != nullptr) outer_->note(array, place, bytes);
  if (!watches(array)) return;
  // If this throws, the two lists still agree.
  if (places_.size() == places_.capacity()) places_.reserve(2 * places_.size() + 1);
  before_.insert(before_.end(), static_cast<std::byte*>(place), static_cast<std::byte*>(place) + bytes);
  places_.push_back({place, bytes});
}

void apply_patch(const Operation& op, std::span<const Source> operands, void* array, Undo& undo) {
  with_type(op.type, [&]<class T>(T) {
    if (op.is<prim::Update>()) {
      update_box(op.as<prim::Update>(), operands, static_cast<T*>(array), undo);
    } else {
      scatter_values(op.as<prim::Scatter>(), operands, static_cast<T*>(array), undo);
    }
  });
}

}  // namespace steep::detail::interp
