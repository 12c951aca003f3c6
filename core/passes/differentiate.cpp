// Forward-mode derivatives: replaces each Derivatives by its body, with tangents after each operation.
//
//     %1 = derivatives %x                  %1 = exp %x
//       %1.1 = exp %1.0          ->        %2 = multiply %1 1         its tangent
//       %1.2 = multiply %1.1 %1.0          %3 = multiply %1 %x
//                                          %4 = %2 * %x + %1 * 1      its tangent
//
// The tangents are ordinary operations in the period of a host loop, so they roll and fuse with it. Each primitive has
// its own rule. A tangent that is known to be 0 is left out, along with all that would follow from it alone. Inner
// derivatives are written first, which gives higher orders.
#include <algorithm>

#include "core/ir/rewriter.hpp"
#include "core/passes/passes.hpp"

namespace steep::detail::passes {
namespace {

/// Copies a body, and keeps a tangent of each value for each direction.
class Forward {
 public:
  Forward(Rewriter& values, std::size_t directions)
      : values_(values),
        program_(values.from.program),
        directions_(directions),
        tangents_(program_.size() * directions, kNone) {}

  /// `parameters(position, direction)` gives the tangents that it starts from.
  template <class Parameters>
  void run(Parameters parameters) {
    for (Id id = 0; id < program_.size(); ++id) {
      const Operation& op = program_[id].op;
      if (op.is<prim::Parameter>()) {
        for (std::size_t n = 0; n < directions_; ++n) tangent(id, n) = parameters(op.as<prim::Parameter>().position, n);
      } else if (op.is<prim::Loop>() && moves(id)) {
        write_loop(id);
      } else {
        values_.copy(id);
        if (op.role() != Role::Control && is_real(op.type) && moves(id)) write_tangents(id);
      }
    }
  }

  Id& tangent(Id id, std::size_t direction) { return tangents_[id * directions_ + direction]; }

 private:
  /// Whether any operand has a tangent.
  bool moves(Id id) {
    for (const Id operand : program_.operands(id)) {
      for (std::size_t n = 0; n < directions_; ++n) {
        if (tangent(operand, n) != kNone) return true;
      }
    }
    return false;
  }

  void write_tangents(Id id) {
    const std::span<const Id> operands = values_.operands(id);
    Algebra algebra(values_.out());
    for (std::size_t n = 0; n < directions_; ++n) {
      of_operands_.clear();
      for (const Id operand : program_.operands(id)) of_operands_.push_back(tangent(operand, n));
      if (std::ranges::count(of_operands_, kNone) == std::ssize(of_operands_)) continue;
      const Tangent rule{values_.out(), values_[id], operands, of_operands_, algebra};
      tangent(id, n) = visit(program_[id].op, [&]<class P>(const P& primitive) -> Id {
        if constexpr (kIsComputed<P>) return primitive.tangent(rule);
        throw_unexpected(program_[id].op);
      });
    }
  }

  /// A carry with a tangent in one direction, which the loop carries too.
  using Moving = std::pair<std::size_t, std::size_t>;

  /// A carry may get a tangent only in a later pass, so the body is written again until no more do.
  void write_loop(Id id) {
    std::vector<Moving> moving;
    for (std::size_t k = 0; k < program_[id].op.as<prim::Loop>().carries; ++k) {
      for (std::size_t n = 0; n < directions_; ++n) {
        if (tangent(program_.operand(id, k), n) != kNone) moving.emplace_back(k, n);
      }
    }
    while (!try_loop(id, moving)) std::ranges::sort(moving);
  }

  /// False, with no loop written, if it had to add to `moving`.
  bool try_loop(Id id, std::vector<Moving>& moving) {
    TraceBuilder& out = values_.out();
    LoopRewriter loop(values_, id);
    std::map<Moving, Id> carried;
    for (const auto& [k, n] : moving) {
      const Id first = program_.operand(id, k), start = tangent(first, n);
      carried[{k, n}] = loop.builder.carry(in_full(out, start, values_[first]));
    }
    Forward inside(loop.inside, directions_);
    inside.run([&](std::size_t position, std::size_t n) {
      if (position < loop.attributes.carries) return carried.contains({position, n}) ? carried[{position, n}] : kNone;
      const Id outer = tangent(program_.operand(id, position), n);
      return outer == kNone ? kNone : loop.builder.capture(outer);
    });

    const std::vector<Id>& next = loop.body.program.outputs;
    for (std::size_t k = 0; k < loop.attributes.carries; ++k) {
      for (std::size_t n = 0; n < directions_; ++n) {
        if (inside.tangent(next[k], n) != kNone && !carried.contains({k, n})) moving.emplace_back(k, n);
      }
    }
    if (moving.size() > carried.size()) return false;

    for (const auto& [which, carry] : carried)
      loop.builder.set_next(carry, in_full(loop.builder.body, inside.tangent(next[which.first], which.second), carry));
    const std::vector<Id> results = loop.finish();
    for (Id result = id + 1, end = end_of_results(program_, id); result < end; ++result) {
      for (std::size_t m = 0; m < moving.size(); ++m) {
        if (moving[m].first == program_[result].op.as<prim::Result>().index)
          tangent(result, moving[m].second) = results[m];
      }
    }
    return true;
  }

  Rewriter& values_;
  const Program& program_;
  std::size_t directions_;
  std::vector<Id> tangents_, of_operands_;
};

void expand(Rewriter& outer, Id id) {
  TraceBuilder& out = outer.out();
  const Trace body = applied(differentiate, outer.from.body(id));
  const std::size_t directions = outer.from.program[id].op.as<prim::Derivatives>().parameters;
  Rewriter values(body, out);
  values.bind_parameters(outer.operands(id));
  Forward forward(values, directions);
  forward.run([&](std::size_t position, std::size_t n) {
    return position == n ? out.constant(outer.from.type(outer.from.program.operand(id, n)), 1) : kNone;
  });

  const std::vector<Id>& outputs = body.program.outputs;
  std::vector<Id> results{values[outputs[0]]};
  for (std::size_t n = 0; n < directions; ++n)
    results.push_back(in_full(out, forward.tangent(outputs[0], n), results[0]));
  for (const Id further : std::span(outputs).subspan(1)) results.push_back(values[further]);
  outer.bind_results(id, results);
}

}  // namespace

std::optional<Trace> differentiate(const Trace& trace) {
  if (!trace.program.contains<prim::Derivatives>()) return {};
  return rewritten(trace, [&](Rewriter& rewriter, Id id) {
    if (trace.program[id].op.is<prim::Derivatives>()) {
      expand(rewriter, id);
    } else if (trace.program[id].has_body()) {
      rewriter.copy_with_body(id, applied(differentiate, trace.body(id)));
    }
  });
}

}  // namespace steep::detail::passes
