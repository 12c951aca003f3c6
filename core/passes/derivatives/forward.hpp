// Forward mode: copies a body, with tangents after each operation.
#pragma once

#include <functional>

#include "core/ir/rewriter.hpp"

namespace steep::detail::passes {

/// Writes a primitive's own rule.
Id tangent_of(const Operation&, const Tangent&);

/// Keeps a tangent of each value for each direction.
class Forward {
 public:
  Forward(Rewriter& values, std::size_t directions)
      : values_(values),
        program_(values.from.program),
        directions_(directions),
        tangents_(program_.size() * directions, kNone) {}

  /// `parameters(position, direction)` gives the tangents that it starts from.
  void run(const std::function<Id(std::size_t, std::size_t)>& parameters);

  /// kNone if it is 0.
  Id& tangent(Id id, std::size_t direction) { return tangents_[id * directions_ + direction]; }

 private:
  /// A carry with a tangent in one direction, which the loop carries too.
  using Moving = std::pair<std::size_t, std::size_t>;

  /// Whether any operand has a tangent.
  bool moves(Id);
  /// Puts those of the operands in `of_operands_`.
  void collect_tangents(Id, std::size_t direction);
  void write_tangents(Id);
  void write_loop(Id);
  /// False, with no loop written, if it had to add to `moving`.
  bool try_loop(Id, std::vector<Moving>& moving);
  void write_own_gradient(Id);
  void write_solve(Id);

  Rewriter& values_;
  const Program& program_;
  std::size_t directions_;
  std::vector<Id> tangents_, of_operands_;
};

}  // namespace steep::detail::passes
