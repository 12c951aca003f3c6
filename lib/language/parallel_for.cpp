// Records parallel_for. Writes to elements wait in a list for each array, and are applied when the body ends.
#include <fmt/format.h>

#include <algorithm>
#include <steep/indexing.hpp>
#include <steep/loops.hpp>

#include "lib/language/compose.hpp"
#include "lib/language/index_range.hpp"
#include "lib/language/tangents.hpp"
#include "lib/language/undo.hpp"
#include "lib/language/unique_write.hpp"
#include "lib/language/writes.hpp"
#include "lib/runtime/evaluate.hpp"
#include "lib/trace/body.hpp"

namespace steep::detail {
namespace {

struct Write {
  Body::Writes previous;  // to the same array
  Value flat;
  IndexRange range;
  bool adds;
  Value values;
  Value seen;  // what the iteration reads there afterwards
};

bool is_same_index(const Write& write, const Value& flat, const IndexRange& range) {
  return &write.flat.node() == &seen_through(flat.node()) || (range.affine && range.affine == write.range.affine);
}

/// Whether no iteration of one writes where any iteration of the other does.
bool are_apart(const IndexRange& a, const IndexRange& b) {
  if (a.high < b.low || b.high < a.low) return true;
  if (!a.affine || !b.affine || a.affine->terms != b.affine->terms) return false;
  AffineIndex both = *a.affine;
  both.terms.push_back({b.affine->base - a.affine->base, 2});
  return is_one_to_one(both);
}

class ParallelFor {
 public:
  static inline thread_local constinit ParallelFor* current = nullptr;

  explicit ParallelFor(const Shape& shape) : domain(shape) { current = this; }
  ParallelFor(const ParallelFor&) = delete;
  ParallelFor& operator=(const ParallelFor&) = delete;
  ~ParallelFor() { current = nullptr; }

  void write(Value& variable, const Value& flat, const Value& values, const Value& seen, bool adds) {
    for (const Shape& shape : {flat.shape(), values.shape()}) {
      if (broadcast("parallel_for", domain, shape) == domain) continue;
      throw ShapeError(fmt::format("parallel_for: a write has the shape {}, but the loop runs over {}",
                                   to_string(shape), to_string(domain)));
    }
    writes.push_back({Body::writes_of(variable), seen_through(flat), range_of(flat), adds, seen_through(values),
                      seen_through(seen)});
    variable = Body::current()->alias(variable, variable, writes.size() - 1);
  }

  /// From the newest back.
  std::vector<const Write*> writes_to(const Value& array) const {
    std::vector<const Write*> list;
    for (Body::Writes at = Body::writes_of(array); at; at = writes[*at].previous) list.push_back(&writes[*at]);
    return list;
  }

  Value applied(const Value& array) const {
    std::vector<const Write*> list = writes_to(array);
    std::ranges::reverse(list);
    std::vector<Run> runs;
    for (std::size_t k = 0; k < list.size(); ++k) {
      const bool continues = k > 0 && is_same_index(*list[k - 1], list[k]->flat, list[k]->range);
      continues ? runs.back().push_back(list[k]) : runs.push_back({list[k]});
    }
    Value result = seen_through(array);
    if (std::ranges::none_of(runs, only_adds) && may_collide(runs)) return interleaved(result, runs);
    for (const Run& run : runs) result = applied(result, run);
    return result;
  }

  const Shape domain;
  std::vector<Write> writes;

 private:
  /// Writes in a row to one index.
  using Run = std::vector<const Write*>;

  static bool only_adds(const Run& run) { return std::ranges::all_of(run, &Write::adds); }

  static bool may_collide(const std::vector<Run>& runs) {
    for (std::size_t k = 0; k < runs.size(); ++k) {
      const auto is_apart = [&](const Run& other) { return are_apart(runs[k][0]->range, other[0]->range); };
      if (!std::ranges::all_of(std::span(runs).first(k), is_apart)) return true;
    }
    return false;
  }

  Value applied(Value base, const Run& run) const {
    const Write& last = *run.back();
    const auto& affine = last.range.affine;
    if (affine && last.range.is_inside(base.shape().size()) && is_unique(*affine, domain)) {
      Value values = only_adds(run) ? gather(base, last.flat, {}) : last.seen;
      for (const Write* write : only_adds(run) ? run : Run{}) values = added(values, write->values);
      return write_unique(base, *affine, last.flat, spread(values, domain));
    }
    const Value flat = spread(last.flat, domain);
    if (!only_adds(run)) return scatter(base, flat, last.seen);
    for (const Write* write : run) base = scatter_add(base, flat, write->values);
    return base;
  }

  /// One scatter, with the writes in the order of a serial loop.
  Value interleaved(const Value& base, const std::vector<Run>& runs) const {
    const auto joined = [&](Value Write::* field) {
      std::vector<Value> columns;
      columns.reserve(runs.size());
      for (const Run& run : runs) columns.push_back(reshape(spread(run.back()->*field, domain), {1, domain.size()}));
      return concat(columns, Axis::X);
    };
    const Value flat = joined(&Write::flat);
    return scatter(base, flat, joined(&Write::seen));
  }

 public:
  static Value added(const Value& a, const Value& b) {
    static const Function &add = find_function("add"), &either = find_function("or");
    return apply(a.type() == Type::Bool ? either : add, a.type(), {a, b});
  }
};

}  // namespace

void write_elements(Value& variable, const Value& flat, const Value& values) {
  if (ParallelFor::current == nullptr) return assign(variable, scatter(variable, flat, values));
  ParallelFor::current->write(variable, flat, values, values, false);
}

void add_to_elements(Value& variable, const Value& flat, const Value& before, const Value& values) {
  if (ParallelFor::current == nullptr) return assign(variable, scatter_add(variable, flat, values));
  ParallelFor::current->write(variable, flat, values, ParallelFor::added(before, values), true);
}

Value with_own_writes(const Value& array, const Value& flat, Value before) {
  if (!Body::writes_of(array)) return before;
  const IndexRange range = range_of(flat);
  std::vector<const Write*> possible;
  for (Body::Writes at = Body::writes_of(array); at;) {
    const Write& write = ParallelFor::current->writes[*at];
    if (is_same_index(write, flat, range)) {
      before = with_faults_of(write.seen, before);
      break;
    }
    const bool differs = range.affine && write.range.affine && range.affine->terms == write.range.affine->terms;
    if (!differs) possible.push_back(&write);
    at = write.previous;
  }
  for (; !possible.empty(); possible.pop_back()) {
    const Value here = exactly("isequal", flat, possible.back()->flat);
    before = exactly("cond", here, possible.back()->seen, before);
  }
  return before;
}

Value own_elements(std::string_view loop, const Value& array) {
  if (!Body::writes_of(array)) return seen_through(array);
  const std::vector<const Write*> list = ParallelFor::current->writes_to(array);
  const auto is_own = [&](const Write* write) {
    return write->range.affine && is_flat_order(*write->range.affine, array.shape());
  };
  if (array.shape() == ParallelFor::current->domain && std::ranges::all_of(list, is_own)) return list[0]->seen;
  throw LeavesKernel(
      fmt::format("{}: it can write an array only at the position of parallel_for, in that shape; "
                  "keep the value in a variable, and write it after the loop",
                  loop));
}

void write_own_elements(Value& variable, const Value& values) {
  const Shape& domain = ParallelFor::current->domain;
  const auto at = [&](Axis axis) { return iota(Type::I64, axis, domain); };
  const Value x = at(Axis::X), y = at(Axis::Y), z = at(Axis::Z);
  write_elements(variable, flat_index(domain, {&x, &y, &z}), values);
}

void parallel_for(const Shape& shape, std::size_t dimensions, const std::function<void()>& body) {
  if (ParallelFor::current != nullptr)
    throw ArgumentError("parallel_for: it cannot stand inside another; give the outer one a Shape, or use for_range");
  if (long_axes(checked(shape)) >> dimensions != 0) {
    throw ShapeError(fmt::format("parallel_for: the body takes {} of the indices that the shape {} has", dimensions,
                                 to_string(shape)));
  }
  if (shape.size() == 0) return;
  std::vector<Value> variables;
  {
    const Undo undo;
    ParallelFor loop(shape);
    Body scope("parallel_for", false);
    body();
    variables = scope.assigned();
    std::vector<Value> results;
    results.reserve(variables.size());
    for (const Value& variable : variables) results.push_back(loop.applied(variable));
    for (std::size_t k = 0; k < variables.size(); ++k) {
      share_tangents(results[k], variables[k].node());
      scope.hand_on(variables[k], std::move(results[k]));
    }
  }
  for (const Value& variable : variables) {
    if (Body::current() == nullptr) note_variable(variable.node());
  }
}

}  // namespace steep::detail
