// The interpreter's entry for each primitive that fuses.
#include "interp/elements.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>
#include <vector>

#include "core/ir/primitives.hpp"
#include "core/ir/scalar.hpp"
#include "core/ir/sliced.hpp"
#include "interp/product.hpp"
#include "interp/reducers.hpp"
#include "rng/generator.hpp"

namespace steep::detail::interp {
namespace {

/// Calls `visit(coordinates, i)` for element i of a chunk. The coordinates are in the instruction's own shape.
template <class Visit>
void each_element(const Chunk& chunk, Visit visit) {
  const Shape& own = chunk.at.shape();
  const std::int64_t step = own.width == 1 ? 0 : 1;
  each_run(chunk.shape, chunk.range, [&](Coordinates at, std::size_t done, std::size_t count) {
    for (const Axis axis : kAxes) at[ordinal(axis)] *= own[axis] == 1 ? 0 : 1;
    for (std::size_t i = done; i < done + count; ++i, at[0] += step) visit(at, i);
  });
}

Source whole_operand(const Chunk& chunk, std::size_t k) {
  return {chunk.operands[k], chunk.at.type(k), chunk.at.shape(k)};
}

/// An operand that is a single integer.
std::int64_t number(const Chunk& chunk, std::size_t k) {
  return with_type(chunk.at.type(k),
                   [&]<class T>(T) { return static_cast<std::int64_t>(*static_cast<const T*>(chunk.operands[k])); });
}

/// Gives each element the integer `value(coordinates)`.
template <class Value>
void write_integers(const Chunk& chunk, Value value) {
  with_type(chunk.at.type(), [&]<class T>(T) {
    each_element(chunk, [&](const Coordinates& at, std::size_t i) {
      static_cast<T*>(chunk.out)[i] = static_cast<T>(value(at));
    });
  });
}

void fill_with_bits(const Chunk& chunk, const std::uint64_t& bits) {
  read_broadcast({&bits, chunk.at.type(), {}}, chunk.shape, chunk.range, chunk.out);
}

// Maps.

void entry(prim::Constant, const Chunk& chunk) { fill_with_bits(chunk, chunk.at.trace.bindings.values[chunk.at.id]); }
void entry(prim::Blank, const Chunk& chunk) { fill_with_bits(chunk, 0); }
void entry(prim::Counter, const Chunk& chunk) { fill_with_bits(chunk, chunk.at.trace.bindings.values[chunk.at.id]); }

void entry(prim::Table, const Chunk& chunk) {
  fill_with_bits(chunk, chunk.at.trace.bindings.table->at(static_cast<std::size_t>(number(chunk, 0))));
}

void entry(prim::Iota iota, const Chunk& chunk) {
  write_integers(chunk, [&](const Coordinates& at) { return at[ordinal(iota.axis)]; });
}

void entry(prim::Affine affine, const Chunk& chunk) {
  std::int64_t base = number(chunk, 0);
  for (std::size_t k = affine.first_counter(); k < chunk.at.arity(); k += 3)
    base += number(chunk, k) * number(chunk, k + 1);
  Coordinates strides{};
  for (const Axis axis : kAxes)
    strides[ordinal(axis)] = has(affine.strided_axes, axis) ? number(chunk, affine.stride_operand(axis)) : 1;
  write_integers(
      chunk, [&](const Coordinates& at) { return std::inner_product(at.begin(), at.end(), strides.begin(), base); });
}

void entry(prim::Random random, const Chunk& chunk) {
  const auto word = [&](std::size_t k) {
    return k < chunk.at.arity() ? static_cast<std::uint64_t>(number(chunk, k)) : 0;
  };
  const Stream stream{random.threefry ? RNG_THREEFRY : RNG_PHILOX, word(0), word(1)};
  const std::uint64_t first = word(prim::Random::kFirstElement);
  const Type type = chunk.at.type();
  if (chunk.at.shape() == chunk.shape)
    return fill_random(stream, type, first + chunk.range.first, chunk.range.count, chunk.out);
  each_element(chunk, [&](const Coordinates& at, std::size_t i) {
    void* const element = static_cast<std::byte*>(chunk.out) + i * size_of(type);
    fill_random(stream, type, first + flat_position(chunk.at.shape(), at), 1, element);
  });
}

void entry(prim::Elementwise call, const Chunk& chunk) {
  call.function().on(call.domain).loop(chunk.out, chunk.operands.data(), chunk.range.count);
}

void entry(prim::UserCall call, const Chunk& chunk) {
  user_function(call.number).host(chunk.out, chunk.operands.data(), chunk.range.count);
}

// Views.

/// Gives element i the source's element at `flat(coordinates, i)`.
template <class Flat>
void pick_flat(const Chunk& chunk, Flat flat) {
  with_word_of(chunk.at.type(), [&]<class Word>(Word) {
    const auto* const source = static_cast<const Word*>(chunk.operands[0]);
    each_element(chunk, [&](const Coordinates& at, std::size_t i) {
      std::memcpy(static_cast<Word*>(chunk.out) + i, source + flat(at, i), sizeof(Word));
    });
  });
}

/// Likewise, where `move(coordinates, i)` turns an element's coordinates into the source's.
template <class Move>
void pick(const Chunk& chunk, Move move) {
  pick_flat(chunk, [&, source = chunk.at.shape(0)](Coordinates at, std::size_t i) {
    move(at, i);
    return flat_position(source, at);
  });
}

/// Likewise, where `position(i)` is the source's position for position i along one axis.
template <class Position>
void pick_along(const Chunk& chunk, Axis axis, Position position) {
  pick(chunk, [&](Coordinates& at, std::size_t) { at[ordinal(axis)] = position(at[ordinal(axis)]); });
}

std::int64_t wrapped(std::int64_t index, std::int64_t length) {
  const std::int64_t rest = index % length;
  return rest < 0 ? rest + length : rest;
}
std::int64_t clamped(std::int64_t index, std::int64_t length) { return std::clamp<std::int64_t>(index, 0, length - 1); }

void entry(prim::Reshape, const Chunk& chunk) {
  read_broadcast({chunk.operands[0], chunk.at.type(), chunk.at.shape()}, chunk.shape, chunk.range, chunk.out);
}

void entry(prim::Swap swap, const Chunk& chunk) {
  pick(chunk, [&](Coordinates& at, std::size_t) { std::swap(at[ordinal(swap.faster)], at[ordinal(swap.slower)]); });
}

void entry(prim::Slice slice, const Chunk& chunk) {
  const std::int64_t start = number(chunk, 1), step = slice.strided ? number(chunk, 2) : 1;
  const auto position = [&](std::int64_t i) { return start + i * step; };
  if (slice.axis == Axis::X && step != 1) return pick_along(chunk, slice.axis, position);

  // Each part of a row is then a copy of adjacent elements, or of a single one.
  const Shape& own = chunk.at.shape();
  const Source source = whole_operand(chunk, 0);
  each_run(chunk.shape, chunk.range, [&](Coordinates at, std::size_t done, std::size_t count) {
    for (const Axis axis : kAxes) at[ordinal(axis)] *= own[axis] == 1 ? 0 : 1;
    at[ordinal(slice.axis)] = position(at[ordinal(slice.axis)]);
    const Source run{source.at(flat_position(source.shape, at)), source.type, own.width == 1 ? 1 : count};
    read_broadcast(run, count, {0, count}, static_cast<std::byte*>(chunk.out) + done * size_of(source.type));
  });
}

void entry(prim::Wrap wrap, const Chunk& chunk) {
  const std::int64_t start = number(chunk, 1), length = extent(chunk.at.shape(0), wrap.axis);
  pick_along(chunk, wrap.axis, [&](std::int64_t i) { return wrapped(start + i, length); });
}

void entry(prim::Clamp clamp, const Chunk& chunk) {
  const std::int64_t start = number(chunk, 1), length = extent(chunk.at.shape(0), clamp.axis);
  pick_along(chunk, clamp.axis, [&](std::int64_t i) { return clamped(start + i, length); });
}

template <class Index>
std::int64_t gathered_position(Index index, std::int64_t length, Bounds bounds) {
  if constexpr (std::same_as<Index, std::uint64_t>)
    return static_cast<std::int64_t>(index % static_cast<Index>(length));
  if constexpr (std::floating_point<Index>) index = std::floor(index);
  const auto whole = scalar::convert<std::int64_t>(index);
  return bounds == Bounds::Wrap ? wrapped(whole, length) : clamped(whole, length);
}

void entry(prim::Gather gather, const Chunk& chunk) {
  std::array<std::vector<std::int64_t>, 2> positions;
  for (std::size_t k = 1; k < chunk.at.arity(); ++k) {
    const std::int64_t length = extent(chunk.at.shape(0), kAxes[k - 1]);
    positions[k - 1].reserve(chunk.range.count);
    with_type(chunk.at.type(k), [&]<class Index>(Index) {
      for (const Index index : std::span(static_cast<const Index*>(chunk.operands[k]), chunk.range.count))
        positions[k - 1].push_back(gathered_position(index, length, gather.bounds));
    });
  }
  pick(chunk, [&](Coordinates& at, std::size_t i) {
    at[0] = positions[0][i];
    if (!positions[1].empty()) at[1] = positions[1][i];
  });
}

void entry(prim::Unstack part, const Chunk& chunk) {
  pick_along(chunk, Axis::Batch, [&](std::int64_t item) { return 2 * item + (part.is_imaginary ? 1 : 0); });
}

// Updates and products.

void entry(prim::Stack, const Chunk& chunk) {
  const std::size_t size = size_of(chunk.at.type());
  each_element(chunk, [&](Coordinates at, std::size_t i) {
    std::int64_t& item = at[ordinal(Axis::Batch)];
    const Source part = whole_operand(chunk, static_cast<std::size_t>(item % 2));
    item /= 2;
    std::memcpy(static_cast<std::byte*>(chunk.out) + i * size, part.at(flat_position(part.shape, at)), size);
  });
}

void entry(prim::Update update, const Chunk& chunk) {
  const Source values = whole_operand(chunk, 1);
  Coordinates start{};
  for (const Axis axis : kAxes) {
    if (has(update.axes, axis)) start[ordinal(axis)] = number(chunk, update.start_operand(axis));
  }
  with_type(values.type, [&]<class T>(T) {
    T* const out = static_cast<T*>(chunk.out);
    std::copy_n(static_cast<const T*>(chunk.operands[0]), chunk.range.count, out);
    each_element(chunk, [&](Coordinates at, std::size_t i) {
      for (const Axis axis : kAxes) {
        const std::int64_t within = at[ordinal(axis)] -= start[ordinal(axis)];
        if (has(update.axes, axis) && (within < 0 || within >= extent(values.shape, axis))) return;
      }
      out[i] = combined(update.combine, out[i], values.as<T>()[flat_position(values.shape, at)]);
    });
  });
}

void entry(prim::Product product, const Chunk& chunk) {
  multiply_matrices(product, whole_operand(chunk, 0), whole_operand(chunk, 1), chunk.shape, chunk.range, chunk.out);
}

void entry(prim::ShortSum sum, const Chunk& chunk) {
  const Shape& shape = chunk.at.shape(0);
  with_type(chunk.at.type(), [&]<class T>(T) {
    if constexpr (!kIsNarrow<T>) {
      each_element(chunk, [&](const Coordinates& at, std::size_t i) {
        const T* const first = static_cast<const T*>(chunk.operands[0]) + flat_position(shape, at);
        const auto term = [&](int k) { return first[static_cast<std::size_t>(k) * stride_of(shape, sum.axis)]; };
        static_cast<T*>(chunk.out)[i] = sum.add_up(term, [](T a, T b) { return scalar::add(a, b); });
      });
    }
  });
}

/// Only the JIT's own compiler passes write one.
void entry(prim::Subtrees, const Chunk& chunk) { throw_unexpected(chunk.at.op()); }

void entry(prim::Sparse sparse, const Chunk& chunk) {
  const Source right = whole_operand(chunk, 0), values = whole_operand(chunk, 2);
  const auto* const column_of = whole_operand(chunk, 1).as<std::int32_t>();
  const std::size_t stride = stride_of(right.shape, sparse.axis);
  const auto multiply = [&]<class T>(T) {
    each_element(chunk, [&](Coordinates at, std::size_t i) {
      const auto row = static_cast<std::size_t>(std::exchange(at[ordinal(sparse.axis)], 0));
      const T* const line = right.as<T>() + flat_position(right.shape, at);
      T total = 0;
      sliced::each_entry(column_of, row, [&](std::size_t place) {
        total += values.as<T>()[place] * line[static_cast<std::size_t>(column_of[place]) * stride];
      });
      static_cast<T*>(chunk.out)[i] = total;
    });
  };
  if (right.type == Type::F32) {
    multiply(float{});
  } else {
    multiply(double{});
  }
}

}  // namespace

void compute(const Chunk& chunk) {
  visit(chunk.at.op(), [&]<class P>(const P& primitive) {
    if constexpr (kFuses<P>) {
      entry(primitive, chunk);
    } else {
      throw_unexpected(chunk.at.op());
    }
  });
}

void read_broadcast(const Source& source, const Shape& shape, Range range, void* out) {
  if (source.shape == shape) {
    std::memcpy(out, source.at(range.first), range.count * size_of(source.type));
    return;
  }
  with_type(source.type, [&]<class T>(T) {
    T* const to = static_cast<T*>(out);
    if (source.shape.size() == 1) {
      T single;
      std::memcpy(&single, source.data, sizeof(T));
      std::fill_n(to, range.count, single);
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

}  // namespace steep::detail::interp
