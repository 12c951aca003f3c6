// Records parallel_for. Its indices are arrays of positions, and its reads are gathers.
//
// Its writes wait until the body ends. Meanwhile a variable that has been written holds a plain copy of the old array,
// which is what whole-array operations must see. The copy's node is the key to the list of its writes.
#include <fmt/format.h>

#include <algorithm>
#include <steep/indexing.hpp>
#include <steep/loops.hpp>
#include <unordered_map>

#include "lib/language/compose.hpp"
#include "lib/language/loop.hpp"
#include "lib/language/writes.hpp"
#include "lib/runtime/evaluate.hpp"
#include "lib/trace/body.hpp"

namespace steep::detail {
namespace {

class ParallelFor final : public Body {
 public:
  /// The last write to an array.
  struct Pending {
    Value key, before;  // the array before all of its writes
    const Pending* previous;
    ElementWrite write;
  };

  explicit ParallelFor(const Shape& shape) : Body("parallel_for", Kind::Recorded), domain(shape) {}

  /// Null if there is no such write, or no parallel_for.
  static const Pending* pending(const Value& array) {
    const auto* const loop = find<ParallelFor>();
    if (loop == nullptr) return nullptr;
    const auto found = loop->pending_.find(&array.node());
    return found != loop->pending_.end() ? &found->second : nullptr;
  }

  void write(Value& variable, const Value& flat, const Value& values, const Value& afterwards, bool adds) {
    for (const Shape& shape : {flat.shape(), values.shape()}) {
      if (broadcast("parallel_for", domain, shape) == domain) continue;
      throw ShapeError(fmt::format("parallel_for: a write has the shape {}, but the loop runs over {}",
                                   to_string(shape), to_string(domain)));
    }
    const Value before = without_writes(variable), key = duplicate(before);
    const ElementWrite write{flat, range_of(flat), without_writes(values), without_writes(afterwards), adds};
    pending_.emplace(&key.node(), Pending{key, before, pending(variable), write});
    assign(variable, key);
  }

  /// An array with its writes.
  Value finished(const Value& array) const {
    std::vector<ElementWrite> writes;
    for (const Pending* each = pending(array); each != nullptr; each = each->previous) writes.push_back(each->write);
    std::ranges::reverse(writes);
    Value result = record_writes(without_writes(array), domain, writes);
    for (const ElementWrite& write : writes)
      result = check_index(result, Checked::Scatter, write.flat, array.shape().size());
    return result;
  }

  const Shape domain;

 private:
  std::unordered_map<const Node*, Pending> pending_;
};

bool has_same_terms(const IndexRange& a, const IndexRange& b) {
  return a.affine && b.affine && a.affine->terms == b.affine->terms;
}

}  // namespace

void write_elements(Value& variable, const Value& flat, const Value& values) {
  auto* const loop = Body::find<ParallelFor>();
  if (loop == nullptr) return assign(variable, scatter(variable, flat, values));
  loop->write(variable, flat, values, values, false);
}

void add_to_elements(Value& variable, const Value& flat, const Value& before, const Value& values) {
  auto* const loop = Body::find<ParallelFor>();
  if (loop == nullptr) return assign(variable, scatter_add(variable, flat, values));
  const Value sum = convert(apply(fn::add, arithmetic_type(before.type()), {before, values}), before.type());
  loop->write(variable, flat, values, sum, true);
}

bool has_writes(const Value& array) { return ParallelFor::pending(array) != nullptr; }

Value without_writes(const Value& array) {
  const auto* const last = ParallelFor::pending(array);
  return last != nullptr ? last->before : array;
}

Value with_own_writes(const Value& array, const Value& flat, Value before) {
  if (!has_writes(array)) return before;
  const IndexRange range = range_of(flat);
  std::vector<const ElementWrite*> possible;
  for (const auto* each = ParallelFor::pending(array); each != nullptr; each = each->previous) {
    const ElementWrite& write = each->write;
    if (&write.flat.node() == &flat.node() || (range.affine && range.affine == write.range.affine)) {
      before = with_faults_of(write.afterwards, before);
      break;
    }
    // With the same terms and another base, an iteration never meets its own write.
    if (!has_same_terms(range, write.range)) possible.push_back(&write);
  }
  for (; !possible.empty(); possible.pop_back()) {
    const Value here = exactly(fn::isequal, flat, possible.back()->flat);
    before = exactly(fn::cond, here, possible.back()->afterwards, before);
  }
  return before;
}

Value own_elements(std::string_view loop, const Value& array) {
  const auto* const last = ParallelFor::pending(array);
  if (last == nullptr) return array;
  bool are_own = array.shape() == Body::find<ParallelFor>()->domain;
  for (const auto* each = last; each != nullptr; each = each->previous)
    are_own &= each->write.range.affine && is_flat_order(*each->write.range.affine, array.shape());
  if (are_own) return last->write.afterwards;
  throw PassesDiffer(
      fmt::format("{}: it can write an array only at the position of parallel_for, in that shape; "
                  "keep the value in a variable, and write it after the loop",
                  loop));
}

void write_own_elements(Value& variable, const Value& values) {
  const Shape& domain = Body::find<ParallelFor>()->domain;
  const auto at = [&](Axis axis) { return iota(Type::I64, axis, domain); };
  const Value x = at(Axis::X), y = at(Axis::Y), z = at(Axis::Z);
  write_elements(variable, flat_index(domain, {&x, &y, &z}), values);
}

void parallel_for(const Shape& shape, std::size_t dimensions, const std::function<void()>& body) {
  if (Body::find<ParallelFor>() != nullptr)
    throw ArgumentError("parallel_for: it cannot stand inside another; give the outer one a Shape, or use for_range");
  if (long_axes(checked(shape)) >> dimensions != 0) {
    throw ShapeError(fmt::format("parallel_for: the body takes {} of the indices that the shape {} has", dimensions,
                                 to_string(shape)));
  }
  if (shape.size() == 0) return;
  std::vector<Value*> variables;
  {
    ParallelFor loop(shape);
    body();
    variables = loop.assigned();
    for (Value* const variable : variables) {
      if (has_writes(*variable)) assign(*variable, loop.finished(*variable));
    }
    loop.keep_changes();
  }
  for (const Value* variable : variables) note_variable(variable->node());
}

}  // namespace steep::detail
