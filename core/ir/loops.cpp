// Walks a loop's body forwards for its way, and backwards for what it needs.
//
// The forward walk gives each value what it changes with, and stops at the first operation that reads other elements of
// something that it may not. An element that runs alone has only its own carries. But it can compute any element of an
// array from before the loop, and of a view of one:
//
//     %1 = parameter, always %matrix       changes never
//     %2 = slice %1, at the counter        as a view of an invariant, so `gather %2` would do too
//     %3 = add carry %2                    with the carries
//     %4 = wrap %3                         the obstacle: it reads a neighbour's %3
//
// A reduction, scan, sort, product or scatter is an obstacle unless it never changes. Then `hoist` takes it out of the
// body, where only the check of an index can have put it.
#include "core/ir/loops.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/ir/patches.hpp"
#include "core/support/text.hpp"

namespace steep::detail {
namespace {

/// What a value in a body changes with. A later one says more than an earlier one.
enum class Changes : std::uint8_t { Never, AsViewOfInvariant, WithPass, WithCarries };

class ObstacleSearch {
 public:
  /// `parameters` has a place for each operand of the body's instruction, or for the first ones if the rest are fixed.
  ObstacleSearch(const Program& body, std::vector<Changes> parameters, Viewable viewable)
      : body_(body), parameters_(std::move(parameters)), viewable_(viewable), changes_(body.size()) {}

  std::optional<Operation> run() {
    for (Id id = 0; id < body_.size(); ++id) {
      changes_[id] = changes_of(id);
      if (const auto obstacle = body_[id].has_body() ? in_inner_body(id) : in_instruction(id)) return obstacle;
    }
    return {};
  }

 private:
  bool can_view(Id id) const {
    if (viewable_ == Viewable::Views) return changes_[id] <= Changes::AsViewOfInvariant;
    return changes_[id] == Changes::Never && (viewable_ == Viewable::Invariants || body_[id].op.is<prim::Parameter>());
  }

  std::optional<Operation> in_instruction(Id id) const {
    const Operation& op = body_[id].op;
    for (std::size_t k = 0; k < body_[id].arity; ++k) {
      const Access access = op.access(k);
      const bool views = access == Access::Moved || access == Access::Scattered;
      if (views && !can_view(body_.operand(id, k))) return op;
      if (!views && access != Access::InPlace && changes_[id] != Changes::Never) return op;
    }
    return {};
  }

  std::optional<Operation> in_inner_body(Id id) const {
    const Operation& op = body_[id].op;
    // Only the way back runs its body.
    if (op.is<prim::OwnGradient>() && count_results(op, body_.body(id)) == 1 &&
        !body_.body(id).contains<prim::Check, prim::WithFault>())
      return {};
    // It turns each broadcast into a sum.
    if (op.is<prim::Derivatives>() && op.as<prim::Derivatives>().mode == prim::Derivatives::Mode::Reverse) return op;
    std::vector<Changes> parameters;
    for (const Id operand : body_.operands(id)) {
      const bool carried = op.is<prim::Loop>() && parameters.size() < op.as<prim::Loop>().carries;
      const Changes changes = carried ? Changes::WithCarries : changes_[operand];
      parameters.push_back(can_view(operand) ? changes : std::max(changes, Changes::WithPass));
    }
    return ObstacleSearch(body_.body(id), std::move(parameters), viewable_).run();
  }

  Changes changes_of(Id id) const {
    const Operation& op = body_[id].op;
    if (op.is<prim::Counter>()) return Changes::WithPass;
    if (op.is<prim::Result>()) return Changes::WithCarries;
    if (op.is<prim::Parameter>()) {
      const std::size_t position = op.as<prim::Parameter>().position;
      return position < parameters_.size() ? parameters_[position] : Changes::Never;
    }
    // These have the elements of their first operand.
    if (op.is<prim::Check>() || op.is<prim::WithFault>()) return changes_[body_.operand(id, 0)];
    Changes most = Changes::Never;
    for (const Id operand : body_.operands(id)) most = std::max(most, changes_[operand]);
    if (most == Changes::Never || most == Changes::WithCarries) return most;
    return op.role() == Role::View ? Changes::AsViewOfInvariant : Changes::WithPass;
  }

  const Program& body_;
  std::vector<Changes> parameters_;
  Viewable viewable_;
  std::vector<Changes> changes_;
};

/// Whether a pass only patches some carry, in this loop or an inner one. By element, all the other elements would pay.
bool patches_carry(const Program& body, std::size_t carries) {
  for (std::size_t k = 0; k < carries && body.contains<prim::Update>(); ++k) {
    Id base = body.outputs[k];
    while (body[base].op.is<prim::Check>() || body[base].op.is<prim::WithFault>() || may_write_in_place(body, base))
      base = body.operand(base, 0);
    if (!body[base].op.is<prim::Parameter>()) continue;
    for (Id id = body.outputs[k]; id != base; id = body.operand(id, 0)) {
      if (may_write_in_place(body, id)) return true;
    }
  }
  return has_replayed_loop(body);
}

}  // namespace

bool has_replayed_loop(const Program& program) {
  return !program.bodies.empty() &&
         std::ranges::any_of(program.code, [](const Instruction& each) { return is_replayed_loop(each.op); });
}

LoopView::LoopView(const Program& program, Id loop)
    : attributes(program[loop].op.as<prim::Loop>()),
      arrays(program.operands(loop).first(program[loop].arity - (attributes.has_test() ? 0 : 1))),
      firsts(arrays.first(attributes.carries)),
      captures(arrays.subspan(attributes.carries)),
      passes(attributes.has_test() ? kNone : program.operands(loop).back()),
      body(program.body(loop)),
      nexts(std::span(body.outputs).first(attributes.carries)),
      test(attributes.has_test() ? body.outputs.back() : kNone) {}

std::size_t count_results(const Operation& op, const Program& body) {
  if (op.is<prim::Loop>()) return op.as<prim::Loop>().carries;
  if (op.is<prim::OwnGradient>()) return body.outputs.size() - op.as<prim::OwnGradient>().operands;
  return op.is<prim::Solve>() ? 1 : body.outputs.size() + op.as<prim::Derivatives>().parameters;
}

Id output_of_result(const Operation& op, const Program& body, std::size_t index) {
  if (op.is<prim::OwnGradient>() && index > 0) return body.outputs.at(index + op.as<prim::OwnGradient>().operands);
  if (!op.is<prim::Derivatives>()) return body.outputs.at(index);
  const auto [parameters, mode] = op.as<prim::Derivatives>();
  if (mode == prim::Derivatives::Mode::Reverse && index > 0 && index <= parameters) return static_cast<Id>(index - 1);
  return body.outputs.at(index - std::min<std::size_t>(index, parameters));
}

Operation result_operation(const Operation& source, std::size_t index, Type type) {
  return {prim::Result{static_cast<std::uint16_t>(index), is_materialised(source) ? Way::Replayed : Way::ByElement},
          type};
}

Id end_of_results(const Program& program, Id source) {
  Id end = source + 1;
  while (end < program.size() && program[end].op.is<prim::Result>()) ++end;
  return end;
}

std::vector<Id> results_with(const Program& program, Id result) {
  const Id loop = program.operand(result, 0), end = end_of_results(program, loop);
  std::vector<Id> results;
  for (Id id = loop + 1; id < end; ++id) {
    if (is_replayed_loop(program[loop].op) || program[id].shape == program[result].shape) results.push_back(id);
  }
  return results;
}

std::optional<Operation> find_obstacle(const Program& body, std::size_t carries, Viewable viewable) {
  return ObstacleSearch(body, std::vector(carries, Changes::WithCarries), viewable).run();
}

Operation with_way_of(const Operation& loop, const Program& body, Viewable viewable) {
  auto own = loop.as<prim::Loop>();
  const bool is_replayed = find_obstacle(body, own.carries, viewable) || patches_carry(body, own.carries);
  own.way = is_replayed ? Way::Replayed : Way::ByElement;
  return {own, loop.type};
}

std::vector<std::string> reasons_for_replay(const Program& program) {
  std::vector<std::string> reasons;
  for (Id id = 0; id < program.size(); ++id) {
    if (!is_replayed_loop(program[id].op)) continue;
    const auto obstacle = find_obstacle(program.body(id), program[id].op.as<prim::Loop>().carries);
    reasons.push_back("the elements of a loop cannot run it alone, because " +
                      (obstacle ? fmt::format("its {} needs other elements", name_of(*obstacle))
                                : std::string("each pass writes only a small part of an array")));
    std::ranges::move(reasons_for_replay(program.body(id)), std::back_inserter(reasons));
  }
  drop_repeats(reasons);
  return reasons;
}

std::vector<bool> needed_by_test(const Program& body, Id test) {
  std::vector<bool> needed(body.size());
  if (test == kNone) return needed;
  needed[test] = true;
  for (Id id = test + 1; id-- > 0;) {
    for (const Id operand : body.operands(id)) needed[operand] = needed[operand] || needed[id];
  }
  for (Id id = 0; id < body.size(); ++id) {
    if (body[id].op.is<prim::Result>()) needed[id] = needed[body.operand(id, 0)];
  }
  return needed;
}

std::vector<Need> needs_in_body(const Program& program, Id loop, std::span<const Id> results) {
  const LoopView parts(program, loop);
  const Program& body = parts.body;
  std::vector<Need> needs(body.size());
  std::vector<Id> pending;
  const auto require = [&](Id id, Need need) {
    if (need <= needs[id]) return;
    needs[id] = need;
    pending.push_back(id);
  };
  for (const Id result : results) require(parts.nexts[program[result].op.as<prim::Result>().index], Need::InPlace);
  if (parts.test != kNone) require(parts.test, Need::InPlace);

  while (!pending.empty()) {
    const Id id = pending.back();
    pending.pop_back();
    const Operation& op = body[id].op;
    if (op.is<prim::Parameter>() && op.as<prim::Parameter>().position < parts.nexts.size())
      require(parts.nexts[op.as<prim::Parameter>().position], Need::InPlace);
    if (op.is<prim::Result>()) require(body.operand(id, 0), Need::InPlace);
    if (is_replayed_loop(op)) require(body.operands(id).back(), Need::InPlace);
    each_read(body, id, [&](Id operand, Access access) {
      require(operand, access == Access::InPlace ? needs[id] : Need::Elsewhere);
    });
  }
  return needs;
}

std::vector<Need> needs_of_operands(const Program& program, Id loop, std::span<const Id> results) {
  const Program& body = program.body(loop);
  const std::vector<Need> inside = needs_in_body(program, loop, results);
  std::vector<Need> needs(program[loop].arity);
  for (Id id = 0; id < body.size(); ++id) {
    if (!body[id].op.is<prim::Parameter>()) continue;
    Need& need = needs[body[id].op.as<prim::Parameter>().position];
    need = std::max(need, inside[id]);
  }
  // A result is its first value if the loop ends at once.
  for (const Id result : results) {
    Need& need = needs[program[result].op.as<prim::Result>().index];
    need = std::max(need, Need::InPlace);
  }
  if (!program[loop].op.as<prim::Loop>().has_test()) needs.back() = Need::InPlace;
  return needs;
}

}  // namespace steep::detail
