// A stretch of a long trace as a trace of its own, which can stand for that stretch in each pass of a host loop.
#pragma once

#include <utility>
#include <vector>

#include "core/ir/program.hpp"

namespace steep::detail::jit {

/// How to find an instruction of the whole trace in any pass.
struct Place {
  enum class Kind : std::uint8_t {
    Fixed,    ///< `at` is its Id
    Own,      ///< `at` counts from the stretch's first instruction
    Operand,  ///< `at` counts the operands of the stretch's instructions
  };
  Kind kind;
  Id at;
};

/// `passes` stretches of a trace that do the same, and start `period` apart.
struct Stretch {
  Id begin, length, period = 0, passes = 1;

  Id begin_of(Id pass) const { return begin + pass * period; }
  Id find(const Program& whole, Place place, Id pass) const {
    if (place.kind == Place::Kind::Fixed) return place.at;
    if (place.kind == Place::Kind::Own) return begin_of(pass) + place.at;
    return whole.all_operands[whole[begin_of(pass)].first_operand + place.at];
  }
};

struct Piece {
  /// A position in one of the piece's lists, and the instruction of the whole trace that it takes after.
  using Link = std::pair<Id, Place>;

  Trace trace;
  Stretch stretch;
  std::vector<Link> inputs = {}, outputs = {};  ///< by their Ids
  /// Its bindings: by the Id of a Constant, the number of a shape, or that of a body which differs between passes.
  std::vector<Link> numbers = {}, shapes = {}, bodies = {};

  void bind(const Trace& whole, Id pass) {
    const auto find = [&](Place place) { return stretch.find(whole.program, place, pass); };
    Bindings& own = trace.bindings;
    for (const auto& [id, place] : numbers) own.values[id] = whole.bindings.values[find(place)];
    for (const auto& [number, place] : shapes) own.shapes[number] = whole.shape(find(place));
    for (const auto& [number, place] : bodies)
      own.bodies[number] = whole.bindings.bodies[whole.program[find(place)].body];
  }
};

}  // namespace steep::detail::jit
