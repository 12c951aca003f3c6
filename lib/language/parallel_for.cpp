// Records parallel_for. Its indices are arrays of positions, and its reads are gathers.
//
// Its writes wait until the body ends. Meanwhile a variable that has been written holds a plain copy of the old array,
// which is what whole-array operations must see. The copy's node is the key to the list of its writes.
//
// While each iteration writes only its own line of an array, the writes are also applied at once, as lines.hpp says. A
// for_range or while_loop can carry those lines, but its writes are then in no list. So if an iteration *strays* from
// its line of such an array, the body is recorded again, and no loop carries lines.
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <steep/indexing.hpp>
#include <steep/loops.hpp>
#include <steep/rearrange.hpp>
#include <unordered_map>
#include <utility>

#include "lib/language/compose.hpp"
#include "lib/language/lines.hpp"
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
    std::optional<ElementWrite> write;  // nothing once a loop has carried the lines
    std::optional<Lines> lines;         // nothing if the iterations do not own what they write

    /// Null if the list serves. Lines of one element gain nothing over it.
    const Lines* lines_in_use() const { return lines && (!write || lines->are_long()) ? &*lines : nullptr; }
  };

  ParallelFor(const Shape& shape, bool loops_may_carry_lines)
      : Body("parallel_for", Kind::Recorded), domain(shape), may_carry_lines(loops_may_carry_lines) {}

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
    const Pending* const last = pending(variable);
    const ElementWrite write{flat, range_of(flat), without_writes(values), without_writes(afterwards), adds};
    std::optional<Lines> lines = lines_after(write, variable);
    if (last == nullptr || last->write) {
      assign(variable, add_pending(variable, write, std::move(lines)));
    } else if (lines) {
      assign(variable, add_pending(variable, {}, std::move(lines)));
    } else {
      has_strayed = true;
    }
  }

  /// Gives its key.
  Value add_pending(const Value& array, std::optional<ElementWrite> write, std::optional<Lines> lines) {
    const Value before = without_writes(array);
    Value key = duplicate(before);
    pending_.emplace(&key.node(), Pending{key, before, pending(array), std::move(write), std::move(lines)});
    return key;
  }

  /// An array with its writes.
  Value finished(const Value& array) const {
    const Pending* const last = pending(array);
    if (const Lines* const lines = last->lines_in_use()) return lines->put_into(last->before);
    std::vector<ElementWrite> writes;
    for (const Pending* each = last; each != nullptr && each->write; each = each->previous)
      writes.push_back(*each->write);
    std::ranges::reverse(writes);
    Value result = record_writes(without_writes(array), domain, writes);
    for (const ElementWrite& write : writes)
      result = check_index(result, Checked::Scatter, write.flat, array.shape().size());
    return result;
  }

  const Shape domain;
  const bool may_carry_lines;
  bool has_strayed = false;

 private:
  std::optional<Lines> lines_after(const ElementWrite& write, const Value& array) const {
    const std::optional<AffineIndex>& index = write.range.affine;
    if (!index || index->shape() != domain || !write.range.is_inside(array.shape().size())) return {};
    const Pending* const last = pending(array);
    const std::optional<Lines> lines = last != nullptr ? last->lines : Lines::named_by(*index, array);
    return lines ? lines->after_write(*index, with_faults_of(write.afterwards, write.flat)) : std::nullopt;
  }

  std::unordered_map<const Node*, Pending> pending_;
};

bool has_same_terms(const IndexRange& a, const IndexRange& b) {
  return a.affine && b.affine && a.affine->terms == b.affine->terms;
}

[[noreturn]] void throw_not_own(std::string_view loop) {
  throw PassesDiffer(
      fmt::format("{}: in parallel_for, each iteration can write only its own element of an array, or use only its own "
                  "row or column at affine indices; keep the value in a variable, and write it after the loop",
                  loop));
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
  if (!ParallelFor::pending(array)->write) {
    Body::find<ParallelFor>()->has_strayed = true;
    return before;
  }
  const IndexRange range = range_of(flat);
  std::vector<const ElementWrite*> possible;
  for (const auto* each = ParallelFor::pending(array); each != nullptr && each->write; each = each->previous) {
    const ElementWrite& write = *each->write;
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
  if (array.shape() != Body::find<ParallelFor>()->domain) throw_not_own(loop);
  const Lines* const lines = last->lines_in_use();
  if (lines != nullptr && lines->owners().shape == array.shape()) return lines->part();
  bool are_own = true;
  for (const auto* each = last; each != nullptr; each = each->previous)
    are_own &= each->write && each->write->range.affine && is_flat_order(*each->write->range.affine, array.shape());
  if (!are_own || !last->write) throw_not_own(loop);
  return last->write->afterwards;
}

void write_own_elements(Value& variable, const Value& values) {
  const Shape& domain = Body::find<ParallelFor>()->domain;
  const auto at = [&](Axis axis) { return iota(Type::I64, axis, domain); };
  const Value x = at(Axis::X), y = at(Axis::Y), z = at(Axis::Z);
  write_elements(variable, flat_index(domain, {&x, &y, &z}), values);
}

std::optional<Value> read_own_line(const Value& array, const AffineIndex& index) {
  const auto* const last = ParallelFor::pending(array);
  const Lines* const lines = last != nullptr ? last->lines_in_use() : nullptr;
  if (lines == nullptr || index.shape() != Body::find<ParallelFor>()->domain) return {};
  return lines->read(index);
}

StateOwners find_owners(std::string_view loop, std::span<Value* const> state) {
  const auto has_long_lines = [](const Value* variable) {
    const auto* const last = ParallelFor::pending(*variable);
    return last != nullptr && last->lines && last->lines->are_long();
  };
  StateOwners owners(state.size());
  if (std::ranges::none_of(state, has_long_lines) || !Body::find<ParallelFor>()->may_carry_lines) return owners;
  for (std::size_t k = 0; k < state.size(); ++k) {
    const auto* const last = ParallelFor::pending(*state[k]);
    if (last == nullptr) continue;
    if (!last->lines) throw_not_own(loop);
    owners[k] = last->lines->owners();
  }
  return owners;
}

Value owned_part(std::string_view loop, const Value& array, const Box& owners) {
  const auto* const last = ParallelFor::pending(array);
  if (last == nullptr) return Lines(owners, array.shape(), array).part();
  if (!last->lines || last->lines->owners() != owners) throw_not_own(loop);
  return last->lines->part();
}

Value with_owned_part(const Value& array, const Box& owners, const Value& part) {
  return Body::find<ParallelFor>()->add_pending(array, {}, Lines(owners, array.shape(), part));
}

Value along_owners(const Value& value, const Box& owners) {
  return reshape(spread(value, Body::find<ParallelFor>()->domain), owners.shape);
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
  for (const bool may_carry_lines : {true, false}) {
    ParallelFor loop(shape, may_carry_lines);
    body();
    if (loop.has_strayed) continue;
    variables = loop.assigned();
    for (Value* const variable : variables) {
      if (has_writes(*variable)) assign(*variable, loop.finished(*variable));
    }
    loop.keep_changes();
    break;
  }
  for (const Value* variable : variables) note_variable(variable->node());
}

}  // namespace steep::detail
