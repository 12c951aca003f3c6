// Records for_range and while_loop: finds shapes for the state that one body can keep, and records that body as a Loop.
#include "lib/language/loop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <steep/loops.hpp>
#include <steep/rearrange.hpp>

#include "core/ir/loops.hpp"
#include "core/support/log.hpp"
#include "lib/language/compose.hpp"
#include "lib/language/loop_body.hpp"
#include "lib/language/loop_variables.hpp"
#include "lib/language/writes.hpp"
#include "lib/runtime/evaluate.hpp"

namespace steep::detail {
namespace {

// State that starts as a single number usually has its shape after one pass. Each further pass that is recorded by
// itself lets that shape spread to state that follows from the first.
constexpr int kMostPassesToSettle = 4;

/// The shapes of the state differ after the first pass, and may stay the same from a later one on.
struct ShapesChange : PassesDiffer {
  using PassesDiffer::PassesDiffer;
};

/// Throws if the body needs other elements of the state, and so cannot take that in another form than a host loop
/// would.
void require_one_body(const LoopRequest& request, const RecordedPass& pass, bool keeps_shapes) {
  const bool is_written_by_element = std::ranges::count(pass.is_written_by_element, true) != 0;
  if (!is_written_by_element && keeps_shapes) return;
  // Under a test the state broadcasts anyway, so only a replayed loop could tell.
  const Viewable viewable = request.test && !is_written_by_element ? Viewable::Views : Viewable::Invariants;
  const auto obstacle = find_obstacle(pass.body.program, pass.carried.size(), viewable);
  if (!obstacle) return;
  if (!is_written_by_element) throw ShapesChange(fmt::format("{}: its state changes shape", request.name));
  throw PassesDiffer(fmt::format(
      "{}: {} needs other elements of a value that changes in the loop, but parallel_for's iterations do not see each "
      "other's writes",
      request.name, name_of(*obstacle)));
}

/// State takes the shape that its values broadcast to, so the body is recorded until no shape grows.
/// It also starts again when it learns which arrays it must carry as lines.
RecordedPass record_steady_pass(LoopRequest& request, std::vector<Shape>& shapes) {
  const auto count = std::ssize(request.variables);
  request.owners = find_owners(request.name, request.variables);
  for (bool changes_shape = false;;) {
    RecordedPass pass = record_pass(request, shapes);
    if (pass.owners != request.owners) {
      request.owners = pass.owners;
      shapes.clear();
      continue;
    }
    const std::vector<Shape> before = shapes;
    for (std::size_t k = 0; k < request.variables.size(); ++k) {
      if (pass.firsts[k].shape().size() == 0 && pass.next_shapes[k].size() != 0)
        throw ShapeError(fmt::format("{}: state array {} is empty, so it needs a first value", request.name, k + 1));
    }
    // Under a test, a next value that is smaller than its state broadcasts to it by definition.
    const auto keeps = [&](const Shape& next, const Shape& now) {
      return request.test ? broadcasts_to(next, now) : next == now;
    };
    changes_shape |= !std::equal(pass.next_shapes.begin(), pass.next_shapes.begin() + count, shapes.begin(), keeps);
    require_one_body(request, pass, !changes_shape);
    for (std::size_t k = 0; k < shapes.size(); ++k) shapes[k] = broadcast(request.name, shapes[k], pass.next_shapes[k]);
    if (shapes == before) return pass;
  }
}

void record_loop(LoopRequest request) {
  std::vector<Shape> shapes;
  RecordedPass pass = record_steady_pass(request, shapes);
  std::vector<Value> results;
  results.reserve(shapes.size());
  for (std::size_t k = 0; k < shapes.size(); ++k) results.push_back(spread(pass.firsts[k], shapes[k]));
  if (!pass.carried.empty() && pass.carried[0] < request.variables.size()) {
    const prim::Loop loop{static_cast<std::uint16_t>(pass.carried.size()), request.test ? Ending::Test : Ending::Count};
    if (!request.test) pass.operands.push_back(record_constant(static_cast<std::int64_t>(request.passes)));
    const Operation op = with_way_of({loop, Type{}}, pass.body.program);
    const std::vector<Value> carries = record_with_body(op, pass.operands, std::move(pass.body));
    for (std::size_t k = 0; k < carries.size(); ++k) results[pass.carried[k]] = carries[k];
  }

  Body changes(request.name, Body::Kind::Recorded);
  for (const auto& [stream, draws] : pass.draws) {
    Body::note(*stream);
    stream->draw += draws;
  }
  for (std::size_t k = 0; k < request.variables.size(); ++k) {
    if (const std::optional<Box>& owners = request.owners[k]) {
      assign(*request.variables[k], with_owned_part(*request.variables[k], *owners, results[k]));
    } else if (pass.is_written_by_element[k]) {
      write_own_elements(*request.variables[k], results[k]);
    } else {
      assign(*request.variables[k], results[k]);
    }
  }
  changes.keep_changes();
}

/// The state can only grow, so a few passes by themselves settle its shapes.
void record_loop_with_test(LoopRequest request) {
  for (;; ++request.first_pass) {
    try {
      return record_loop(request);
    } catch (const ShapesChange&) {
      request.staying = record_single_pass(request);
    }
  }
}

/// Once nothing but the variables holds their values, they count as assigned, and may be evaluated.
void note_state(std::span<Value* const> variables) {
  for (const Value* variable : variables) note_variable(variable->node());
}

/// Records one pass by itself, under the same rules for its body.
void record_pass_alone(std::int64_t k, const LoopBody& body, LoopVariables& variables) {
  {
    Body pass("for_range", Body::Kind::Recorded);
    body(record_constant(k));
    variables.find_again();
    require_all_listed(pass, variables);
    pass.keep_changes();
  }
  note_state(variables);
}

/// Gives the first pass that it has not recorded.
std::int64_t record_passes(std::int64_t begin, std::int64_t end, const LoopBody& body, LoopVariables& variables,
                           bool may_settle) {
  const auto passes = static_cast<std::uint64_t>(end - begin);
  std::int64_t stop = end;
  try {
    record_loop({"for_range", variables, passes, {}, [&](const Value& pass) { body(exactly(fn::add, pass, begin)); }});
    return end;
  } catch (const PassesDiffer& cause) {
    if (may_settle && dynamic_cast<const ShapesChange*>(&cause) != nullptr) stop = begin + 1;
    log(Topic::Schedule, "{} of {} passes are recorded one by one. {}", stop - begin, passes, cause.what());
  }
  for (std::int64_t k = begin; k < stop; ++k) record_pass_alone(k, body, variables);
  return stop;
}

/// Lasts for a whole call of for_range or while_loop.
struct WholeLoop final : Body {
  explicit WholeLoop(std::string_view name) : Body(name, Kind::Undoable) {}
};

/// If `record` throws, or the evaluation that may follow it, nothing has changed.
template <class Record>
void record_undoably(std::string_view name, LoopState state, Record record) {
  LoopVariables variables(name, state);
  LoopVariables::Undo vectors(variables);
  WholeLoop undo(name);
  record(variables);
  note_state(variables);
  undo.keep_changes();
  vectors.keep_changes();
}

}  // namespace

void for_range(std::int64_t begin, std::int64_t end, const LoopBody& body, LoopState state) {
  record_undoably("for_range", state, [&](LoopVariables& variables) {
    const std::uint64_t passes = static_cast<std::uint64_t>(end) - static_cast<std::uint64_t>(begin);
    if (begin < end && passes > INT32_MAX)
      throw ArgumentError(
          fmt::format("for_range: {} passes are more than the {} that a loop may have", passes, INT32_MAX));
    for (std::int64_t next = begin; next < end;)
      next = record_passes(next, end, body, variables, next - begin < kMostPassesToSettle);
  });
}

void for_range(const Value& begin, const Value& end, const LoopBody& body, LoopState state) {
  record_undoably("for_range", state, [&](LoopVariables& variables) {
    record_loop_with_test({"for_range", variables, 0,
                           [&](const Value& pass) { return exactly(fn::isless, exactly(fn::add, pass, begin), end); },
                           [&](const Value& pass) { body(exactly(fn::add, pass, begin)); }});
  });
}

void while_loop(const std::function<Value()>& test, const std::function<void()>& body, LoopState state) {
  record_undoably("while_loop", state, [&](LoopVariables& variables) {
    record_loop_with_test(
        {"while_loop", variables, 0, [&](const Value&) { return test(); }, [&](const Value&) { body(); }});
  });
}

}  // namespace steep::detail
