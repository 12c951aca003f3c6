// Walks the coordinates of a range, and finds where each element comes from.
#include "interp/positions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <steep/error.hpp>
#include <utility>

#include "core/ir/scalar.hpp"
#include "core/ir/sliced.hpp"
#include "rng/generator.hpp"

namespace steep::detail::interp {
namespace {

using Coordinates = std::array<std::int64_t, kAxes.size()>;

/// One of a view's operands after its source, with a number for each element of the range.
struct Indices {
  const void* data;
  Type type;
};

std::int64_t extent(const Shape& shape, Axis axis) { return static_cast<std::int64_t>(shape[axis]); }

/// Calls `visit(coordinates, done, count)` for each part of a row within the range.
template <class Visit>
void each_run(const Shape& shape, Range range, Visit visit) {
  for (std::size_t done = 0; done < range.count;) {
    Coordinates at{};
    std::size_t rest = range.first + done;
    for (const Axis axis : kAxes) {
      at[ordinal(axis)] = static_cast<std::int64_t>(rest % shape[axis]);
      rest /= shape[axis];
    }
    const std::size_t count = std::min(range.count - done, shape.width - static_cast<std::size_t>(at[0]));
    visit(at, done, count);
    done += count;
  }
}

template <class Visit>
void each_element(const Shape& shape, Range range, Visit visit) {
  each_run(shape, range, [&](Coordinates at, std::size_t done, std::size_t count) {
    for (std::size_t i = done; i < done + count; ++i, ++at[0]) visit(at, i);
  });
}

/// Axes of extent 1 broadcast.
std::size_t flat_position(const Shape& shape, const Coordinates& at) {
  std::int64_t flat = 0;
  for (const Axis axis : {Axis::Batch, Axis::Z, Axis::Y, Axis::X}) {
    if (shape[axis] != 1) flat = flat * extent(shape, axis) + at[ordinal(axis)];
  }
  return static_cast<std::size_t>(flat);
}

std::int64_t floored(const Indices& indices, std::size_t i) {
  return with_type(indices.type, [&]<class T>(T) {
    T index = static_cast<const T*>(indices.data)[i];
    if constexpr (std::floating_point<T>) index = std::floor(index);
    return scalar::convert<std::int64_t>(index);
  });
}

std::int64_t within(std::int64_t index, std::int64_t length, Edge edge) {
  if (edge == Edge::Clamp) return std::clamp<std::int64_t>(index, 0, length - 1);
  const std::int64_t rest = index % length;
  return rest < 0 ? rest + length : rest;
}

Coordinates source_of(const Operation& view, const Shape& source, std::span<const Indices> indices, Coordinates at,
                      std::size_t i) {
  if (view.kind == Kind::Gather) {
    for (std::size_t k = 0; k + 1 < view.arity; ++k) {
      const std::int64_t index = floored(indices[k], i);
      at[k] = indices[k].type == Type::U64
                  ? static_cast<std::int64_t>(static_cast<std::size_t>(index) % source[kAxes[k]])
                  : within(index, extent(source, kAxes[k]), view.edge());
    }
    return at;
  }
  std::int64_t& along = at[ordinal(view.axis())];
  if (view.kind == Kind::Swap) {
    std::swap(along, at[static_cast<std::size_t>(std::bit_width(view.axes)) - 1]);
    return at;
  }
  if (view.kind == Kind::Stride) along *= floored(indices[1], i);
  along += floored(indices[0], i);
  if (view.kind == Kind::Wrap) along = within(along, extent(source, view.axis()), Edge::Wrap);
  if (view.kind == Kind::Clamp) along = within(along, extent(source, view.axis()), Edge::Clamp);
  return at;
}

void write_positions(const Operation& iota, const Shape& shape, Range range, void* out) {
  with_type(iota.type, [&]<class T>(T) {
    each_element(shape, range, [&, along = ordinal(iota.axis())](const Coordinates& at, std::size_t i) {
      static_cast<T*>(out)[i] = static_cast<T>(at[along]);
    });
  });
}

void read_view(const Operation& view, const Source& source, std::span<const Indices> indices, const Shape& shape,
               Range range, void* out) {
  if (view.kind == Kind::Reshape) {
    std::memcpy(out, source.at(range.first), range.count * size_of(source.type));
    return;
  }
  with_type(source.type, [&]<class T>(T) {
    each_element(shape, range, [&](const Coordinates& at, std::size_t i) {
      static_cast<T*>(out)[i] =
          source.as<T>()[flat_position(source.shape, source_of(view, source.shape, indices, at, i))];
    });
  });
}

void draw(Computation what, const std::array<const void*, kMostOperands>& operands, Type number_type, Range range,
          void* out) {
  const auto number = [&](std::size_t k) -> std::uint64_t {
    if (k == 1 && number_type == Type::U32) return *static_cast<const std::uint32_t*>(operands[k]);
    return k < what.op.arity ? *static_cast<const std::uint64_t*>(operands[k]) : 0;
  };
  const Stream stream{static_cast<RNGVariant>(what.op.detail), number(0), number(1)};
  const Type type = what.op.type;
  if (what.own == what.shape) return fill_random(stream, type, number(2) + range.first, range.count, out);
  each_element(what.shape, range, [&](const Coordinates& at, std::size_t i) {
    fill_random(stream, type, number(2) + flat_position(what.own, at), 1,
                static_cast<std::byte*>(out) + i * size_of(type));
  });
}

}  // namespace

void read_broadcast(const Source& source, const Shape& shape, Range range, void* out) {
  with_type(source.type, [&]<class T>(T) {
    T* const to = static_cast<T*>(out);
    if (source.shape.size() == 1) {
      T number;
      std::memcpy(&number, source.data, sizeof(T));
      std::fill_n(to, range.count, number);
      return;
    }
    each_run(shape, range, [&](const Coordinates& at, std::size_t done, std::size_t count) {
      const T* const from = source.as<T>() + flat_position(source.shape, at);
      if (source.shape.width == 1) {
        std::fill_n(to + done, count, *from);
      } else {
        std::copy_n(from, count, to + done);
      }
    });
  });
}

void compute(Computation what, const Source& viewed, const std::array<const void*, kMostOperands>& operands,
             std::array<Type, 2> index_types, Range range, void* out) {
  const Operation& op = what.op;
  if (op.kind == Kind::Function) return op.function().on(op.domain).loop(out, operands.data(), range.count);
  if (op.kind == Kind::Iota) return write_positions(op, what.shape, range, out);
  if (op.kind == Kind::Random) return draw(what, operands, index_types[0], range, out);
  if (!is_view(op.kind)) throw Error(fmt::format("internal error: the interpreter cannot compute {}", name_of(op)));
  const std::array indices{Indices{operands[1], index_types[0]}, Indices{operands[2], index_types[1]}};
  read_view(op, viewed, indices, what.shape, range, out);
}

void multiply_sparse(Axis axis, const Source& right, const Source& columns, const Source& values, const Shape& shape,
                     Range range, void* out) {
  const auto* const column_of = columns.as<std::int32_t>();
  const std::size_t stride = extent_of(right.shape, axes_below(only(axis)));
  const auto multiply = [&]<class T>(T) {
    each_element(shape, range, [&](Coordinates at, std::size_t i) {
      const auto row = static_cast<std::size_t>(std::exchange(at[ordinal(axis)], 0));
      const T* const line = right.as<T>() + flat_position(right.shape, at);
      T total = 0;
      sliced::each_entry(column_of, row, [&](std::size_t entry) {
        total += values.as<T>()[entry] * line[static_cast<std::size_t>(column_of[entry]) * stride];
      });
      static_cast<T*>(out)[i] = total;
    });
  };
  right.type == Type::F32 ? multiply(float{}) : multiply(double{});
}

}  // namespace steep::detail::interp
