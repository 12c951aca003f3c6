// The interpreter's entry for each primitive that fuses, but for the views.
#include "interp/elements.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/ir/primitives.hpp"
#include "core/ir/scalar.hpp"
#include "core/ir/sliced.hpp"
#include "interp/product.hpp"
#include "interp/reducers.hpp"
#include "interp/views.hpp"
#include "rng/generator.hpp"

namespace steep::detail::interp {
namespace {

/// Gives each element the integer `base` plus its coordinates times their strides.
void write_integers(const Chunk& chunk, std::int64_t base, const Coordinates& strides) {
  with_type(chunk.at.type(), [&]<class T>(T) {
    each_row(chunk, [&](const Coordinates& at, std::size_t first, std::size_t count) {
      const std::int64_t start = std::inner_product(at.begin(), at.end(), strides.begin(), base), step = strides[0];
      T* const out = static_cast<T*>(chunk.out) + first;
      for (std::size_t i = 0; i < count; ++i) out[i] = static_cast<T>(start + static_cast<std::int64_t>(i) * step);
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
  fill_with_bits(chunk, chunk.at.trace.bindings.table->at(static_cast<std::size_t>(chunk.number(0))));
}

void entry(prim::Iota iota, const Chunk& chunk) {
  Coordinates strides{};
  strides[ordinal(iota.axis)] = 1;
  write_integers(chunk, 0, strides);
}

void entry(prim::Affine affine, const Chunk& chunk) {
  std::int64_t base = chunk.number(0);
  for (std::size_t k = affine.first_counter(); k < chunk.at.arity(); k += 3)
    base += chunk.number(k) * chunk.number(k + 1);
  Coordinates strides{};
  for (const Axis axis : kAxes)
    strides[ordinal(axis)] = has(affine.strided_axes, axis) ? chunk.number(affine.stride_operand(axis)) : 1;
  write_integers(chunk, base, strides);
}

void entry(prim::Random random, const Chunk& chunk) {
  const auto word = [&](std::size_t k) {
    return k < chunk.at.arity() ? static_cast<std::uint64_t>(chunk.number(k)) : 0;
  };
  const Stream stream{random.threefry ? RNG_THREEFRY : RNG_PHILOX, word(0), word(1)};
  const std::uint64_t first = word(prim::Random::kFirstElement);
  const Type type = chunk.at.type();
  if (chunk.at.shape() == chunk.shape)
    return fill_random(stream, type, first + chunk.range.first, chunk.range.count, chunk.out);
  each_row(chunk, [&](const Coordinates& at, std::size_t done, std::size_t count) {
    fill_random(stream, type, first + flat_position(chunk.at.shape(), at), count, chunk.place(done));
  });
}

void entry(prim::Elementwise call, const Chunk& chunk) {
  call.function().on(call.domain).loop(chunk.out, chunk.operands.data(), chunk.range.count);
}

void entry(prim::UserCall call, const Chunk& chunk) {
  user_function(call.number).host(chunk.out, chunk.operands.data(), chunk.range.count);
}

// Updates and products.

void entry(prim::Update update, const Chunk& chunk) {
  const Source values = chunk.whole_operand(1);
  Coordinates start{};
  for (const Axis axis : kAxes) {
    if (has(update.axes, axis)) start[ordinal(axis)] = chunk.number(update.start_operand(axis));
  }
  with_type(values.type, [&]<class T>(T) {
    T* const out = static_cast<T*>(chunk.out);
    std::copy_n(static_cast<const T*>(chunk.operands[0]), chunk.range.count, out);
    each_row(chunk, [&](Coordinates at, std::size_t first, std::size_t count) {
      // The part of this row that the box covers.
      std::int64_t begin = 0, end = static_cast<std::int64_t>(count);
      for (const Axis axis : kAxes) {
        const std::int64_t within = at[ordinal(axis)] -= start[ordinal(axis)];
        if (!has(update.axes, axis)) continue;
        if (within >= extent(values.shape, axis) || within <= (axis == Axis::X ? -end : -1)) return;
        if (axis != Axis::X) continue;
        begin = std::max(begin, -within);
        end = std::min(end, extent(values.shape, axis) - within);
      }
      at[0] += begin;
      const T* const from = values.as<T>() + flat_position(values.shape, at);
      T* const to = out + first + begin;
      const std::int64_t step = values.shape.width == 1 ? 0 : 1;
      if (update.combine == Combine::Replace)
        return copy_strided(values.type, from, step, static_cast<std::size_t>(end - begin), to);
      for (std::int64_t i = 0; i < end - begin; ++i) to[i] = combined(update.combine, to[i], from[i * step]);
    });
  });
}

void entry(prim::Product product, const Chunk& chunk) {
  multiply_matrices(product, chunk.whole_operand(0), chunk.whole_operand(1), chunk.shape, chunk.range, chunk.out);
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
  const Source right = chunk.whole_operand(0), values = chunk.whole_operand(2);
  const auto* const column_of = chunk.whole_operand(1).as<std::int32_t>();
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

}  // namespace steep::detail::interp
