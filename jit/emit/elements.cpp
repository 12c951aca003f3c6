// The JIT's entry for each primitive that fuses.
#include <algorithm>

#include "jit/emit/draw.hpp"
#include "jit/emit/element.hpp"
#include "jit/emit/subtrees.hpp"
#include "jit/kernel/contract.hpp"

namespace steep::detail::jit {
namespace {

// Maps.

Value entry(prim::Constant, const Element& element) { return element.kernel.signature.number(element.id); }

Value entry(prim::Blank, const Element& element) { return literal(element.op.type, 0); }

Value entry(prim::Counter, const Element& element) {
  KernelWriter& kernel = element.kernel;
  if (kernel.program.loop_around(element.id) != kNone) return element.pass();
  // The host counts the passes of a replayed loop.
  return kernel.pass.empty() ? kernel.signature.number(element.id) : kernel.pass;
}

Value entry(prim::Table, const Element& element) {
  return element.kernel.signature.table(element.op.type, element.number(0));
}

Value entry(prim::Iota iota, const Element& element) {
  return element.code.convert(element.indexer.values(element.coordinate(iota.axis)), element.op.type);
}

/// With the pattern of its lanes. The counters come last, so that all else can leave their loops.
Index affine_index(prim::Affine affine, const Element& element) {
  Indexer& indexer = element.indexer;
  Index index{element.offset(0)};
  for (const Axis axis : {Axis::Batch, Axis::Z, Axis::Y, Axis::X}) {
    if (!has(affine.axes, axis)) continue;
    Index term = element.coordinate(axis);
    if (has(affine.strided_axes, axis)) term = indexer.multiply(term, element.offset(affine.stride_operand(axis)));
    index = indexer.add(term, index);
  }
  for (std::size_t k = affine.first_counter(); k < element.arity(); k += 3) {
    const Value counter = element.offset(k);
    index = indexer.add(index, {indexer.product(counter, element.offset(k + 1))});
  }
  return index;
}

Value entry(prim::Affine affine, const Element& element) {
  return element.code.convert(element.indexer.values(affine_index(affine, element)), element.op.type);
}

Value entry(prim::Random random, const Element& element) {
  std::vector<Value> numbers(element.arity());
  for (std::size_t k = 0; k < numbers.size(); ++k) numbers[k] = element.number(k);
  Index at = element.locator.flat(element.position);
  const bool may_split_block = numbers.size() > prim::Random::kFirstElement && element.kernel.program.splits_blocks;
  if (may_split_block && at.is_ramp()) at.pattern = Index::Pattern::Adjacent;
  return draw(element.code, element.lanes, random, element.op.type, numbers, at);
}

/// None, until they have all been computed.
std::vector<Value> operands_in_place(const Element& element) {
  std::vector<Value> operands;
  for (std::size_t k = 0; k < element.arity(); ++k) {
    if (operands.emplace_back(element.in_place(k)).empty()) return {};
  }
  return operands;
}

Value entry(prim::Elementwise call, const Element& element) {
  const std::vector<Value> operands = operands_in_place(element);
  if (operands.empty()) return {};
  if (element.op.is(fn::copy)) return operands[0];
  const bool may_hold_zeros = element.kernel.is_stencil || element.kernel.signature.independent != 0;
  if (may_hold_zeros && element.op.is(fn::divide) && call.domain == Type::F32 && !call.fast) {
    const ValueType type{Type::F32, std::max(operands[0].width(), operands[1].width())};
    return element.code.let(
        call_helper("divide_field", type, type, {widened(operands[0], type.width), widened(operands[1], type.width)}));
  }
  if (call.fast && is_real(element.op.type))
    return apply_contracted(element.code, call.function(), call.domain, operands);
  return element.code.apply(call.function(), call.domain, operands);
}

Value entry(prim::UserCall call, const Element& element) {
  std::vector<Value> operands = operands_in_place(element);
  if (operands.empty()) return {};
  const ValueType type{element.op.type, std::ranges::max(operands, {}, &Value::width).width()};
  for (Value& operand : operands) operand = widened(operand, type.width);
  return element.code.let(call_helper(call.source().symbol, type, type, std::move(operands)));
}

// Views.

/// An element's position in operand k. Along each of `axes` it is at `coordinate(axis)`, and elsewhere it broadcasts.
template <class Coordinate>
Position moved(const Element& element, std::size_t k, AxisSet axes, const Coordinate& coordinate) {
  return element.locator.moved(element.position, element.operand(k), axes, coordinate);
}

Value extent_of_operand(const Element& element, std::size_t k, Axis axis) {
  return element.kernel.signature.extent(element.operand(k), axis);
}

Value clamped(Code& code, const Value& at, const Value& length) { return code.let(clamp_between(at, 0, length - 1)); }

/// Positions that are like those of `index`, but for some at an edge.
Index near(const Element& element, const Index& index, const Value& positions) {
  return element.indexer.from_values(positions, std::max(index.pattern, Index::Pattern::Nearby));
}

/// The hint for the start in operand k, if it has one that can be assumed. It may lie a `period` before that start.
Value hinted_start(const Element& element, std::size_t k, const Value& period = 0) {
  const Operation& start = element.kernel.program[element.operand(k)].op;
  if (element.assumptions == nullptr || !start.is<prim::Constant>() || !start.as<prim::Constant>().has_hint) return {};
  const std::int8_t number = start.as<prim::Constant>().hint;
  const Value hint = literal(element.code.index_type(), number);
  return element.assumptions->add_for_all(element.offset(k) == (number < 0 ? hint + period : hint)) ? hint : Value{};
}

Value start_of(const Element& element, std::size_t k) {
  const Value hint = hinted_start(element, k);
  return hint.empty() ? element.offset(k) : hint;
}

bool assumes_inside(const Element& element, const Index& index, const Value& extent) {
  return element.assumptions != nullptr && element.assumptions->add_inside(index, element.lanes.width, extent);
}

Value entry(prim::Reshape reshape, const Element& element) {
  if (const Known* const known = element.kernel.signature.known) {
    const auto kept = known->kept_by_reshape.find(element.kernel.program.value_binding(element.id));
    if (kept != known->kept_by_reshape.end())
      return element.at(0, element.locator.reshaped(element.position, element.operand(0), kept->second));
  }
  const Index flat = element.locator.flat(element.position, reshape.has_whole_rows);
  return element.at(0, {element.kernel.program, element.operand(0), {{kAllAxes, flat}}});
}

Value entry(prim::Swap swap, const Element& element) {
  const auto of_other = [&](Axis axis) { return element.coordinate(axis == swap.faster ? swap.slower : swap.faster); };
  return element.at(0, moved(element, 0, only(swap.faster) | only(swap.slower), of_other));
}

Value entry(prim::Slice slice, const Element& element) {
  return element.at(0, moved(element, 0, only(slice.axis), [&](Axis axis) {
                      Index index = element.coordinate(axis);
                      if (slice.strided) index = element.indexer.multiply(index, element.offset(2));
                      return element.indexer.add(index, {start_of(element, 1)});
                    }));
}

Value wrapped(Code& code, const Value& at, const Value& length) {
  return code.let(choose(at >= length, at - length, at));
}

Value entry(prim::Wrap wrap, const Element& element) {
  return element.at(0, moved(element, 0, only(wrap.axis), [&](Axis axis) {
                      const Index own = element.coordinate(axis), index = element.indexer.add(own, {element.offset(1)});
                      const Value length = extent_of_operand(element, 0, axis);
                      if (index.is_ramp() && element.assumptions != nullptr) {
                        const Value hint = hinted_start(element, 1, length);
                        Index whole = hint.empty()
                                          ? Index{wrapped(element.code, index.base, length), Index::Pattern::Adjacent}
                                          : element.indexer.add(own, {hint});
                        if (assumes_inside(element, whole, length)) return whole;
                      }
                      return near(element, index, wrapped(element.code, element.indexer.values(index), length));
                    }));
}

Value entry(prim::Clamp clamp, const Element& element) {
  return element.at(0, moved(element, 0, only(clamp.axis), [&](Axis axis) {
                      Index index = element.indexer.add({element.coordinate(axis)}, {start_of(element, 1)});
                      const Value length = extent_of_operand(element, 0, axis);
                      if (clamp.reads_about_once && assumes_inside(element, index, length)) return index;
                      return near(element, index, clamped(element.code, element.indexer.values(index), length));
                    }));
}

Value gathered_position(const Element& element, Bounds bounds, const Value& index, Axis axis) {
  Code& code = element.code;
  const Type type = code.index_type();
  if (bounds == Bounds::Inside) return code.convert(index, type);
  const Value length = extent_of_operand(element, 0, axis);
  if (bounds == Bounds::Wrap)
    return code.let(call_helper("wrap", index.full_type(), {type, index.width()}, {index, length}));
  return code.convert(clamped(code, code.convert(index, index.type() == type ? type : Type::I64), length), type);
}

Value entry(prim::Gather gather, const Element& element) {
  const Element first_index = element.element_of(1);
  if (gather.bounds == Bounds::Inside && first_index.op.is<prim::Affine>() && element.arity() == 2) {
    const auto along_row = [&](Axis) { return affine_index(first_index.op.as<prim::Affine>(), first_index); };
    return element.at(0, moved(element, 0, only(Axis::X), along_row));
  }
  std::vector<Value> indices;
  for (std::size_t k = 1; k < element.arity(); ++k) {
    if (indices.emplace_back(element.in_place(k)).empty()) return {};
  }
  // Whole rows are loaded as vectors.
  const bool keeps_columns =
      gather.has_columns_inside && first_index.op == Operation(prim::Iota{Axis::X}, first_index.op.type);
  return element.at(0, moved(element, 0, prim::Gather::indexed_axes(element.arity()), [&](Axis axis) {
                      if (axis == Axis::X && keeps_columns) return first_index.coordinate(axis);
                      const Value positions = gathered_position(element, gather.bounds, indices[ordinal(axis)], axis);
                      return element.indexer.from_values(positions, Index::Pattern::Scattered);
                    }));
}

Value entry(prim::Unstack part, const Element& element) {
  return element.at(0, moved(element, 0, only(Axis::Batch), [&](Axis axis) {
                      return element.indexer.add(element.indexer.multiply(element.coordinate(axis), 2),
                                                 {part.is_imaginary ? 1 : 0});
                    }));
}

// Updates and products.

Value entry(prim::Stack, const Element& element) {
  const auto [item, part] =
      element.indexer.divide(element.coordinate(Axis::Batch), literal(element.code.index_type(), 2));
  const auto at_item = [&, own = item](Axis) { return own; };
  const Value re = element.at(0, moved(element, 0, only(Axis::Batch), at_item));
  const Value im = re.empty() ? re : element.at(1, moved(element, 1, only(Axis::Batch), at_item));
  if (im.empty()) return {};
  return element.code.apply(fn::cond, {element.code.convert(element.indexer.values(part), Type::Bool), im, re});
}

/// An element's position along an axis of an update's box.
Index in_box(prim::Update update, const Element& element, Axis axis) {
  const Value start = start_of(element, update.start_operand(axis));
  const std::optional<std::int64_t> known = signed_integer(start);
  const Value back = known ? literal(start.type(), -*known) : element.code.apply(fn::negate, {start});
  return element.indexer.add(element.coordinate(axis), {back});
}

/// A stencil loads values that are in memory with no clamp, where loads.cpp can do so. Gives their position along the
/// axis, if so. The fast version for a CPU rather assumes that they lie inside.
std::optional<Index> straying(prim::Update update, const Element& element, Axis axis) {
  const bool gpu = element.code.target().gpu, is_fast = element.assumptions != nullptr;
  const bool is_loaded = element.kernel.is_stencil && element.kernel.loads(element.operand(1));
  if (!is_loaded || !update.reads_about_once || update.axes != only(axis) || (is_fast && !gpu)) return {};
  Index index = in_box(update, element, axis);
  index.may_stray = true;
  if (index.pattern == Index::Pattern::Same) return index;
  if (!index.is_ramp()) return {};
  const Index flat = element.locator.flat(moved(element, 1, update.axes, [&](Axis) { return index; }));
  return (gpu ? is_fast && flat.has_known_alignment() : flat.is_ramp()) ? std::optional(index) : std::nullopt;
}

/// Each element reads the nearest of the values, and takes it if it lies in the box.
Value entry(prim::Update update, const Element& element) {
  Code& code = element.code;
  // Selecting a number costs a GPU less than work items that take another path.
  const bool fills = element.kernel.program[element.operand(0)].op.is<prim::Constant>();
  const bool may_assume = update.reads_about_once && !(fills && code.target().gpu);
  AxisSet tested = update.axes;
  const Position among_values = moved(element, 1, update.axes, [&](Axis axis) {
    if (const std::optional<Index> stray = straying(update, element, axis)) {
      if (update.is_shift && gives_zero_outside(*stray, code.target())) tested = 0;
      return *stray;
    }
    Index index = in_box(update, element, axis);
    const Value length = extent_of_operand(element, 1, axis);
    if (!may_assume || !assumes_inside(element, index, length))
      return near(element, index, clamped(code, element.indexer.values(index), length));
    tested ^= only(axis);
    return index;
  });
  Value written = element.at(1, among_values);
  if (written.empty() || (tested == 0 && update.combine == Combine::Replace)) return written;
  const Value base = update.is_shift ? literal(element.op.type, 0) : element.in_place(0);
  if (base.empty()) return {};
  if (update.combine == Combine::Add) written = code.apply(fn::add, {base, written});

  // As an unsigned number, a position before the box lies beyond it.
  const auto as_unsigned = [&](const Value& value) {
    return code.let(reinterpret(value, unsigned_like(value.type())));
  };
  for (const Axis axis : kAxes) {
    if (!has(tested, axis)) continue;
    const bool is_long = has(element.kernel.program.axes(element.operand(1)), axis);
    const Value at = as_unsigned(element.indexer.values(in_box(update, element, axis)));
    const Value length = is_long ? as_unsigned(extent_of_operand(element, 1, axis)) : literal(at.type(), 1);
    written = code.apply(fn::cond, {code.apply(fn::isless, {at, length}), written, base});
  }
  return written;
}

Value entry(prim::Product product, const Element& element) { return multiply_matrices(product, element); }

Value entry(prim::ShortSum sum, const Element& element) {
  const auto term = [&](int k) {
    return element.now_at(0, moved(element, 0, only(sum.axis), [&](Axis) { return Index{k}; }));
  };
  return sum.add_up(term, [&](const Value& a, const Value& b) { return element.code.apply(fn::add, {a, b}); });
}

Value entry(prim::Subtrees subtrees, const Element& element) { return compute_subtree(subtrees, element); }

Value entry(prim::Sparse sparse, const Element& element) { return multiply_rows(sparse, element); }

}  // namespace

Value compute(const Element& element) {
  return visit(element.op, [&]<class P>(const P& primitive) -> Value {
    if constexpr (kFuses<P>) {
      return entry(primitive, element);
    } else {
      throw_unexpected(element.op);
    }
  });
}

}  // namespace steep::detail::jit
