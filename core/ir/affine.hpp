// The one form that the index of a Gather takes when it is a base and strides, and is proved to stay inside.
//
// It is a Constant base under a chain of terms. A term is mad24(coordinate, stride, rest), or add(coordinate, rest) for
// an Iota with a stride of 1. A coordinate is an Iota that is long only along its axis, or the pass of a Loop. These
// are ordinary instructions, so an engine that ignores the form gets the same result.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/ir/program.hpp"

namespace steep::detail {

/// `base` plus each term's stride times a number below its count. `Loop` names a loop in the graph or in a Program.
template <class Loop>
struct Affine {
  struct Term {
    std::int64_t stride;
    std::size_t count;
    Axis axis = Axis::X;  ///< unless it has a loop
    std::optional<Loop> loop = {};

    std::int64_t reach() const { return stride * static_cast<std::int64_t>(count - 1); }
    bool operator==(const Term&) const = default;
  };

  std::int64_t base = 0;
  std::vector<Term> terms = {};

  std::int64_t low() const {
    std::int64_t least = base;
    for (const Term& term : terms) least += std::min<std::int64_t>(term.reach(), 0);
    return least;
  }
  std::int64_t high() const {
    std::int64_t most = base;
    for (const Term& term : terms) most += std::max<std::int64_t>(term.reach(), 0);
    return most;
  }
  bool operator==(const Affine&) const = default;
};

/// The narrowest type that indexes an array of this size.
constexpr Type index_type_for(std::size_t size) { return size <= kMostNarrow ? Type::I32 : Type::I64; }

/// Writes the form. `writer` gives constant(Number), iota(Type, Axis, count), pass(Type, Loop) and call(name, ...).
template <class Loop, class Writer>
auto write_affine(const Affine<Loop>& affine, Type type, Writer writer) {
  const auto number = [&](std::int64_t n) {
    return writer.constant(type == Type::I32 ? Number(static_cast<std::int32_t>(n)) : Number(n));
  };
  auto index = number(affine.base);
  // Loops come last, so that the rest is invariant.
  for (const bool loops : {false, true}) {
    for (const auto& term : affine.terms) {
      if (term.loop.has_value() != loops || term.count == 1) continue;
      const auto coordinate = term.loop ? writer.pass(type, *term.loop) : writer.iota(type, term.axis, term.count);
      index = !loops && term.stride == 1 ? writer.call("add", coordinate, index)
                                         : writer.call("mad24", coordinate, number(term.stride), index);
    }
  }
  return index;
}

/// Only for a trace as it was recorded, since rolling and splitting may break the form.
Affine<Id> read_affine(const Trace&, Id index);

}  // namespace steep::detail
