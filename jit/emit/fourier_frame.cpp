// The operands are computed as the first round needs them, and the stage's stores as the last one gives its results.
#include "jit/emit/fourier_frame.hpp"

#include <algorithm>

#include "core/ir/fourier/butterfly.hpp"

namespace steep::detail::jit {
namespace {

/// A value of a kernel, as a Number of core/ir/fourier/butterfly.hpp.
struct Written {
  Code* code = nullptr;
  Value value;

  Written call(const Function& function, std::initializer_list<Value> operands) const {
    return {code, code->apply(function, operands)};
  }
  Written operator+(const Written& other) const { return call(fn::add, {value, other.value}); }
  Written operator-(const Written& other) const { return call(fn::subtract, {value, other.value}); }
  Written operator*(const Written& other) const { return call(fn::multiply, {value, other.value}); }
  Written operator-() const { return call(fn::negate, {value}); }
  friend Written fma(const Written& a, const Written& b, const Written& c) {
    return a.call(fn::fma, {a.value, b.value, c.value});
  }
  friend Written like(const Written& other, double constant) {
    return {other.code, literal(other.value.type(), constant)};
  }
};

/// Loads the twiddles of a step. Its k may be a ramp, whose lanes past the last set read entries that are not used.
class Twiddles {
 public:
  Twiddles(Code& code, Value table, const fourier::Step& step, std::size_t t)
      : code_(code), table_(std::move(table)), step_(step), t_(t), width_(code.target().vector_width()) {}

  /// At `first + offset`.
  fourier::Pair<Written> at(const Index& first, std::size_t offset) const {
    const auto moved = [](const Value& base, std::size_t by) { return base + literal(base.type(), by); };
    if (step_.fine == 0) {
      if (first.is_ramp() || small_integer(first.base) != 0) return entry({moved(first.base, offset), first.pattern});
      const auto [re, im] = fourier::root(offset * t_, step_.span * step_.radix);
      return {{&code_, literal(table_.type(), re)}, {&code_, literal(table_.type(), im)}};
    }
    // Offsets that differ by whole coarse entries then share their fine one.
    const Value k = code_.let(moved(first.base, offset % step_.fine));
    const std::size_t coarse = step_.fine + offset / step_.fine;
    const int bits = std::countr_zero(step_.fine);
    if (first.pattern != Index::Pattern::Adjacent)
      return fourier::long_twiddle(entry({moved(k >> bits, coarse)}), entry({k & (step_.fine - 1), first.pattern}));
    const Value each = code_.let(k + lane_numbers(k.type(), width_));
    return fourier::long_twiddle(
        entry({literal(k.type(), coarse), Index::Pattern::Scattered, code_.let(each >> bits)}),
        entry({literal(k.type(), 0), Index::Pattern::Nearby, code_.let(each & (step_.fine - 1))}));
  }

 private:
  fourier::Pair<Written> entry(Index at) const {
    at.base = code_.let(at.base);
    const auto part = [&](std::size_t k) {
      return Written{&code_, code_.let(load(table_ + step_.row(t_, k), at, {width_}))};
    };
    return {part(0), part(1)};
  }

  Code& code_;
  Value table_;
  const fourier::Step& step_;
  std::size_t t_;
  int width_;
};

}  // namespace

FourierFrame::FourierFrame(KernelWriter& kernel)
    : layout(kernel.program, kernel.stage().domain, kernel.code.target()),
      type(kernel.program[layout.id].op.type),
      kernel_(kernel),
      code_(kernel.code) {}

Value FourierFrame::read_position(const Value& set, const Value& u) const {
  return position(kernel_, code_.new_name("from"), set + u * count(layout.sets_in_line));
}

Value FourierFrame::write_position(const Value& set, const Value& u) const {
  const Value span = count(layout.span),
              first = code_.let(set / span * count(layout.span * layout.set_size) + set % span);
  return position(kernel_, code_.new_name("to"), first + u * span);
}

Value FourierFrame::first_result(std::size_t round, const Value& j) const {
  const std::size_t span = span_before(round);
  return code_.let(j / span * (span * radix(round)) + j % span);
}

Position FourierFrame::position_in(Id array, const FourierPlace& place) const {
  const AxisSet axis = only(layout.transform.axis);
  return {
      kernel_.program, array, {{axes_below(axis), place.inner}, {axis, place.along}, {axes_above(axis), place.outer}}};
}

BothParts FourierFrame::read(FourierPlace place, Lanes lanes) const {
  const Id re = kernel_.program.operand(layout.id, prim::Fourier::kReal);
  Value is_inside;
  if (layout.transform.pads) {
    const Value extent = extent_of_operands(), first = place.along.base;
    is_inside = code_.let((place.along.is_ramp() ? first + lane_numbers(first.type(), lanes.width) : first) < extent);
    place.along.base = position(kernel_, code_.new_name("inside"), minimum(first, extent - 1));
    if (place.along.is_ramp())
      lanes.live = code_.let(minimum(lanes.count(), lanes_before(kernel_, place.along, extent).live));
  }
  Lowering body(kernel_, lanes, position_in(re, place), false);
  BothParts parts{body.value(re), body.value(kernel_.program.operand(layout.id, prim::Fourier::kImaginary))};
  if (is_inside.empty()) return parts;
  for (Value& part : parts) part = code_.apply(fn::cond, {code_.let(to_mask(is_inside)), part, literal(type, 0)});
  return parts;
}

Value FourierFrame::extent_of_operands() const {
  return kernel_.signature.extent(kernel_.program.operand(layout.id, prim::Fourier::kReal), layout.transform.axis);
}

bool FourierFrame::is_constant(std::size_t part) const {
  return !layout.transform.pads && kernel_.program[kernel_.program.operand(layout.id, part)].op.is<prim::Constant>();
}

bool FourierFrame::uses_result(std::size_t part) const {
  const Program& program = kernel_.program;
  for (Id id = layout.id; id < program.size(); ++id) {
    if (part_taken_by(id) == part) return true;
  }
  return std::ranges::count(kernel_.stage().stores, layout.id) != 0;
}

std::optional<std::size_t> FourierFrame::part_taken_by(Id id) const {
  const Operation& op = kernel_.program[id].op;
  if (!op.is<prim::Unstack>() || kernel_.program.operand(id, 0) != layout.id) return std::nullopt;
  return op.as<prim::Unstack>().is_imaginary ? 1 : 0;
}

Value FourierFrame::extent_of_result() const {
  const Axis axis = layout.transform.axis;
  if (!layout.transform.cuts) return count(layout.transform.length);
  const Value extent = kernel_.signature.extent(layout.id, axis);
  return axis == Axis::Batch ? code_.let(extent / 2) : extent;
}

void FourierFrame::write(const FourierPlace& place, Lanes lanes, const BothParts& parts) const {
  std::optional<Scope> inside;
  if (layout.transform.cuts) {
    inside.emplace(code_, If{place.along.base < extent_of_result()});
    // No load may leave this block.
    code_.keep_within();
    if (place.along.is_ramp())
      lanes.live = code_.let(minimum(lanes.count(), lanes_before(kernel_, place.along, extent_of_result()).live));
  }
  std::vector<Id> others = kernel_.stage().stores;
  if (std::erase(others, layout.id) != 0) store_stacked(place, lanes, parts);
  if (others.empty()) return;

  const Program& program = kernel_.program;
  Lowering body(kernel_, lanes, position_in(kernel_.stage().domain, place), false);
  for (Id id = layout.id; id < program.size(); ++id) {
    if (const auto part = part_taken_by(id)) body.define(id, parts[*part]);
  }
  body.write(others);
}

void FourierFrame::store_stacked(const FourierPlace& place, const Lanes& lanes, const BothParts& parts) const {
  const Axis axis = layout.transform.axis;
  const auto extent = [&](AxisSet axes) {
    Value product = count(1);
    for (const Axis each : kAxes) {
      if (has(axes & kernel_.program.axes(layout.id) & kItemAxes, each))
        product = code_.let(product * kernel_.signature.extent(layout.id, each));
    }
    return product;
  };
  Indexer indexer(code_, lanes);
  const auto times = [&](const Index& index, const Value& factor) {
    return small_integer(factor) == 1 ? index : indexer.multiply(index, factor);
  };
  // Each batch item before this one has moved it on by the size of a part.
  const Index item =
      axis == Axis::Batch ? place.along : Index{code_.let(place.outer.base / extent(axes_above(only(axis))))};
  const Index in_line = indexer.add(place.along, times(place.outer, extent_of_result()));
  const Index in_part = indexer.add(place.inner, times(in_line, extent(axes_below(only(axis)))));
  const Index real = indexer.add(in_part, times(item, extent(kItemAxes)));
  const Value array = kernel_.signature.array(layout.id, true);
  code_.store(array, real, lanes, parts[0]);
  code_.store(array, indexer.add(real, {extent(kItemAxes)}), lanes, parts[1]);
}

bool FourierFrame::is_light(std::span<const Id> roots) const { return cost_around(kernel_, roots) <= kLightOnGpu; }

std::vector<BothParts> FourierFrame::take_round(std::size_t round, const Index& set, const Value& j,
                                                std::vector<BothParts> elements) const {
  const fourier::Steps steps = layout.rounds[round];
  const Value table = kernel_.signature.array(kernel_.program.operand(layout.id, prim::Fourier::kTable), false);
  // The k of the butterfly's first step. Its later steps add multiples of that step's span.
  Index first_k{layout.span == 1 ? count(0) : code_.let(set.base % count(layout.span))};
  if (span_before(round) > 1) first_k.base = code_.let(first_k.base + j % span_before(round) * count(layout.span));
  if (layout.span > 1) first_k.pattern = set.pattern;

  std::vector<fourier::Pair<Written>> numbers;
  numbers.reserve(elements.size());
  for (const auto& [re, im] : elements) numbers.push_back({{&code_, re}, {&code_, im}});
  fourier::take_steps(numbers, steps, 1, [&](const fourier::Step& step, std::size_t t, std::size_t k) {
    return Twiddles(code_, table, step, t).at(first_k, k * steps[0].span);
  });
  for (std::size_t t = 0; t < numbers.size(); ++t) elements[t] = {numbers[t].re.value, numbers[t].im.value};
  return elements;
}

}  // namespace steep::detail::jit
