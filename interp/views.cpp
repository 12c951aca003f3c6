// A view finds its source's position once for each part of a row, and then copies.
#include "interp/views.hpp"

#include <cmath>
#include <vector>

#include "core/ir/scalar.hpp"

namespace steep::detail::interp {
namespace {

/// Gives some elements of a chunk those of an operand from `at` on.
void copy_from(const Chunk& chunk, const Source& source, const Coordinates& at, std::int64_t stride, std::size_t first,
               std::size_t count) {
  copy_strided(source.type, source.at(flat_position(source.shape, at)), stride, count, chunk.place(first));
}

/// For a view along any axis but X, where `position(i)` is the source's position for position i.
template <class Position>
void pick_rows(const Chunk& chunk, Axis axis, Position position) {
  const Source source = chunk.whole_operand(0);
  each_row(chunk, [&](Coordinates at, std::size_t first, std::size_t count) {
    at[ordinal(axis)] = position(at[ordinal(axis)]);
    copy_from(chunk, source, at, 1, first, count);
  });
}

/// Some elements of a source's row.
struct Stretch {
  std::int64_t start, stride, most;
};

/// For a view along X, where `stretch(i)` says where position i comes from, and how that goes on.
template <class StretchAt>
void pick_stretches(const Chunk& chunk, StretchAt stretch) {
  const Source source = chunk.whole_operand(0);
  each_row(chunk, [&](Coordinates at, std::size_t first, std::size_t count) {
    const std::int64_t own_start = at[0];
    for (std::size_t done = 0; done < count;) {
      const Stretch next = stretch(own_start + static_cast<std::int64_t>(done));
      const std::size_t taken = std::min(count - done, static_cast<std::size_t>(next.most));
      at[0] = next.start;
      copy_from(chunk, source, at, next.stride, first + done, taken);
      done += taken;
    }
  });
}

std::int64_t wrapped(std::int64_t index, std::int64_t length) {
  if (index >= 0 && index < length) return index;
  const std::int64_t rest = index % length;
  return rest < 0 ? rest + length : rest;
}
std::int64_t clamped(std::int64_t index, std::int64_t length) { return std::clamp<std::int64_t>(index, 0, length - 1); }

template <class Index>
std::int64_t gathered_position(Index index, std::int64_t length, Bounds bounds) {
  if constexpr (std::same_as<Index, std::uint64_t>)
    return static_cast<std::int64_t>(index % static_cast<Index>(length));
  if constexpr (std::floating_point<Index>) index = std::floor(index);
  const auto whole = scalar::convert<std::int64_t>(index);
  return bounds == Bounds::Wrap ? wrapped(whole, length) : clamped(whole, length);
}

}  // namespace

void entry(prim::Reshape, const Chunk& chunk) {
  read_broadcast({chunk.operands[0], chunk.at.type(), chunk.at.shape()}, chunk.shape, chunk.range, chunk.out);
}

void entry(prim::Swap swap, const Chunk& chunk) {
  const Source source = chunk.whole_operand(0);
  const auto stride = static_cast<std::int64_t>(swap.faster == Axis::X ? stride_of(source.shape, swap.slower) : 1);
  each_row(chunk, [&](Coordinates at, std::size_t first, std::size_t count) {
    std::swap(at[ordinal(swap.faster)], at[ordinal(swap.slower)]);
    copy_from(chunk, source, at, stride, first, count);
  });
}

void entry(prim::Slice slice, const Chunk& chunk) {
  const std::int64_t start = chunk.number(1), step = slice.strided ? chunk.number(2) : 1;
  if (slice.axis != Axis::X) return pick_rows(chunk, slice.axis, [&](std::int64_t i) { return start + i * step; });
  pick_stretches(chunk, [&](std::int64_t i) { return Stretch{start + i * step, step, INT64_MAX}; });
}

void entry(prim::Wrap wrap, const Chunk& chunk) {
  const std::int64_t start = chunk.number(1), length = extent(chunk.at.shape(0), wrap.axis);
  const auto position = [&](std::int64_t i) { return wrapped(start + i, length); };
  if (wrap.axis != Axis::X) return pick_rows(chunk, wrap.axis, position);
  pick_stretches(chunk, [&](std::int64_t i) {
    const std::int64_t from = position(i);
    return Stretch{from, 1, length - from};
  });
}

void entry(prim::Clamp clamp, const Chunk& chunk) {
  const std::int64_t start = chunk.number(1), length = extent(chunk.at.shape(0), clamp.axis);
  if (clamp.axis != Axis::X)
    return pick_rows(chunk, clamp.axis, [&](std::int64_t i) { return clamped(start + i, length); });
  pick_stretches(chunk, [&](std::int64_t i) {
    const std::int64_t from = start + i;
    if (from < 0) return Stretch{0, 0, -std::max(from, -INT64_MAX)};
    return from < length ? Stretch{from, 1, length - from} : Stretch{length - 1, 0, INT64_MAX};
  });
}

void entry(prim::Gather gather, const Chunk& chunk) {
  const Source source = chunk.whole_operand(0);
  const std::size_t indexed_axes = chunk.at.arity() - 1;
  std::vector<std::int64_t> offsets(chunk.range.count);
  for (std::size_t k = 0; k < indexed_axes; ++k) {
    const std::int64_t length = extent(source.shape, kAxes[k]);
    const auto stride = static_cast<std::int64_t>(stride_of(source.shape, kAxes[k]));
    with_type(chunk.at.type(k + 1), [&]<class Index>(Index) {
      const auto* const indices = static_cast<const Index*>(chunk.operands[k + 1]);
      for (std::size_t i = 0; i < offsets.size(); ++i)
        offsets[i] += stride * gathered_position(indices[i], length, gather.bounds);
    });
  }
  with_word_of(source.type, [&]<class Word>(Word) {
    each_row(chunk, [&](Coordinates at, std::size_t first, std::size_t count) {
      std::fill_n(at.begin(), indexed_axes, 0);
      const Word* const origin = source.as<Word>() + flat_position(source.shape, at);
      for (std::size_t i = first; i < first + count; ++i)
        std::memcpy(static_cast<Word*>(chunk.out) + i, origin + offsets[i], sizeof(Word));
    });
  });
}

void entry(prim::Unstack part, const Chunk& chunk) {
  pick_rows(chunk, Axis::Batch, [&](std::int64_t item) { return 2 * item + (part.is_imaginary ? 1 : 0); });
}

void entry(prim::Stack, const Chunk& chunk) {
  each_row(chunk, [&](Coordinates at, std::size_t first, std::size_t count) {
    std::int64_t& item = at[ordinal(Axis::Batch)];
    const Source part = chunk.whole_operand(static_cast<std::size_t>(item % 2));
    item /= 2;
    copy_from(chunk, part, at, part.shape.width == 1 ? 0 : 1, first, count);
  });
}

}  // namespace steep::detail::interp
