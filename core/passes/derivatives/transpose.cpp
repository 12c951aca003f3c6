// One rule for each primitive, so that a missing one does not compile.
//
//     a broadcast      a sum (see Cotangent)        a slice       a box that is added
//     a sum            a broadcast                  a gather      a scatter that adds
//     a scan           a scan from the other end    a product     a product with a transpose
#include "core/passes/derivatives/transpose.hpp"

#include <cmath>

#include "core/ir/primitives.hpp"
#include "core/passes/derivatives/positions.hpp"

namespace steep::detail::passes {
namespace {

class Transpose {
 public:
  Transpose(TraceBuilder& out, Id id, std::size_t k, Id cotangent)
      : out_(out),
        at_{out.trace, id},
        k_(k),
        cotangent_(cotangent),
        op_(at_.op()),
        shape_(at_.shape()),
        own_(at_.shape(k)) {}

  Term operator()(prim::Elementwise call) {
    const Function& function = call.function();
    if (&function == &cast_function(at_.type())) return out_.convert(cotangent_, at_.type(0));
    if (&function == &fn::subtract && k_ == 1) return out_.call(fn::negate, {cotangent_});
    if (&function == &fn::add || &function == &fn::subtract || function.cost == 0) return cotangent_;
    if (&function == &fn::moves_as) return k_ == 1 ? cotangent_ : out_.constant(at_.type(), 0, out_.shape(cotangent_));
    // The others scale their tangent, and so are their own transposes.
    std::vector<Id> operands = all_operands();
    operands[k_] = cotangent_;
    if (&function == &fn::cond) operands[3 - k_] = zero();
    if ((&function == &fn::times || &function == &fn::over) && is_ordinary_number(1 - k_))
      return out_.call(&function == &fn::times ? fn::multiply : fn::divide, {cotangent_, operands[1 - k_]});
    if (&function != &fn::times) return out_.call(function, call.domain, call.fast, operands);
    // Of the products, this is the cheapest. The cotangent always comes first, so that the two terms of a square merge.
    return out_.call(fn::scaled, call.domain, call.fast, std::array{cotangent_, operands[1 - k_]});
  }

  Term operator()(prim::Reshape) { return out_.reshape(cotangent_, own_); }
  Term operator()(prim::Swap swap) { return out_.swap_axes(cotangent_, swap.faster, swap.slower); }

  Term operator()(prim::Slice slice) {
    if (!slice.strided) return box(cotangent_, slice.axis, at_.operand(1));
    if (at_.number(2) == -1 && shape_ == own_) return reversed(cotangent_, slice.axis);
    return ScatteredTerm{positions_read(out_, at_.id), cotangent_, true};
  }

  Term operator()(prim::Wrap wrap) {
    const std::int64_t extent = extent_along(wrap.axis);
    if (const auto start = at_.number(1)) return same({cotangent_, out_.constant((extent - *start) % extent)});
    const Id length = out_.constant(extent);
    return same({cotangent_, out_.call(fn::modulo, {out_.call(fn::add, {negated(1), length}), length})});
  }

  /// Each edge also gets all that was read beyond it.
  Term operator()(prim::Clamp clamp) {
    const Axis axis = clamp.axis;
    const std::int64_t last = extent_along(axis) - 1;
    const auto count = static_cast<std::int64_t>(shape_[axis]);
    Id sum = shifted(only(axis), {at_.operand(1)});
    const auto add_to_edge = [&](std::int64_t edge, Id beyond) {
      const Id total = summed_to(out_, beyond, with_extent(own_, axis, 1));
      sum = out_.update(Combine::Add, sum, total, only(axis), std::array{edge}, own_);
    };
    if (const auto start = at_.number(1)) {
      const auto before = static_cast<std::size_t>(std::clamp<std::int64_t>(-*start, 0, count));
      const auto after = static_cast<std::size_t>(std::clamp<std::int64_t>(*start + count - 1 - last, 0, count));
      if (before > 0) add_to_edge(0, out_.slice(cotangent_, axis, 0, before));
      if (after > 0) add_to_edge(last, out_.slice(cotangent_, axis, shape_[axis] - after, after));
      return sum;
    }
    const Id along = out_.iota(Type::I64, axis, with_extent({}, axis, shape_[axis]));
    const Id read = out_.call(fn::add, {at_.operand(1), along});
    add_to_edge(0, only_where(out_.call(fn::isless, {read, out_.constant(Type::I64, 0)}), cotangent_));
    add_to_edge(last, only_where(out_.call(fn::isgreater, {read, out_.constant(last)}), cotangent_));
    return sum;
  }

  Term operator()(prim::Gather) {
    return ScatteredTerm{positions_read(out_, at_.id), cotangent_, reads_distinct_positions(at_)};
  }

  Term operator()(prim::Update update) { return k_ == 0 ? to_base(update) : to_values(update); }

  Term operator()(prim::Scatter scatter) {
    const Id flat = at_.operand(1);
    if (k_ == 0) return scatter.combine == Combine::Add ? cotangent_ : same({cotangent_, flat, zero()});
    // Several writes may name one element, which counts once.
    if (scatter.combine == Combine::Fill) {
      const Id is_written = same({out_.constant(at_.type(), 0, shape_), flat, out_.constant(at_.type(), 1)});
      return out_.call(fn::scaled, {cotangent_, is_written});
    }
    const std::size_t size = shape_.size();
    const Id is_inside = out_.call(fn::isless, {out_.convert(flat, Type::U64), out_.constant(Type::U64, size)});
    return only_where(is_inside, out_.gather(Bounds::Clamp, out_.reshape(cotangent_, size), flat, out_.shape(flat)));
  }

  Term operator()(prim::Reduce reduce) {
    if (reduce.reducer != Reducer::Sum) throw_unexpected(op_);
    return out_.spread(out_.reshape(cotangent_, reduced(own_, reduce.axes)), own_);
  }
  Term operator()(prim::ShortSum) { return out_.spread(cotangent_, own_); }

  Term operator()(prim::Scan scan) {
    if (scan.reducer != Reducer::Sum) throw_unexpected(op_);
    const Id source = reversed(cotangent_, scan.axis);
    if (!scan.is_recurrence) return reversed(same({source}), scan.axis);
    // An element's cotangent comes back through the factor of the next one.
    const Id next_factors = out_.clamp(at_.operand(1), scan.axis, 1, own_[scan.axis]);
    return reversed(same({source, reversed(next_factors, scan.axis)}), scan.axis);
  }

  /// An element that was kept has the place that follows from counting those up to it.
  Term operator()(prim::Compact) {
    const Shape row = own_.size();
    const Id mask = out_.reshape(at_.operand(prim::Compact::kMask), row);
    const Type type = index_type_for(row.width);
    const Id counts = out_.add({prim::Scan{Axis::X}, type}, row, {out_.convert(mask, type)});
    const Id places = out_.call(fn::subtract, {counts, out_.constant(type, 1)});
    return out_.reshape(only_where(mask, out_.gather(Bounds::Clamp, cotangent_, places, row)), own_);
  }

  /// Each entry of the matrix adds its share of its row to its column. Its value gets the product of those two.
  Term operator()(prim::Sparse sparse) {
    const SparseEntries entries = entries_of(out_, at_.id);
    const Shape shape = out_.shape(entries.written);
    const Shape places = with_extent({}, sparse.axis, shape[sparse.axis]);
    const auto picked = [&](Id array, Id flat) {
      return out_.gather(Bounds::Clamp, out_.reshape(array, out_.shape(array).size()), flat, shape);
    };
    const Id of_row = picked(cotangent_, entries.written);
    if (k_ == 0)
      return ScatteredTerm{entries.read, out_.call(fn::scaled, {of_row, out_.reshape(at_.operand(2), places)}), false};
    const Id product = out_.call(fn::scaled, {of_row, picked(at_.operand(0), entries.read)});
    const Id is_entry = out_.call(fn::isgreaterequal, {entries.read, out_.constant(Type::I64, 0)});
    return out_.reshape(summed_to(out_, only_where(is_entry, product), places), own_);
  }

  /// For C = A B, A gets C B' and B gets A' C. An operand that was given transposed gets the transpose of that.
  Term operator()(const prim::MatrixProduct& product) {
    const bool is_left = k_ == 0;
    const bool is_transposed = is_left ? product.transposes_a : product.transposes_b;
    const bool other_is_transposed = is_left ? product.transposes_b : product.transposes_a;
    const bool transposes_other = other_is_transposed == is_transposed;
    std::array operands{cotangent_, at_.operand(1 - k_)};
    prim::MatrixProduct layout{is_transposed, transposes_other, {}};
    if (is_left == is_transposed) {
      std::swap(operands[0], operands[1]);
      std::swap(layout.transposes_a, layout.transposes_b);
    }
    const Shape shape(own_.width, own_.height, shape_.depth, shape_.batch);
    return out_.add(layout.operation_for(at_.type(), shape, layout.terms(out_.shape(operands[0]))), shape, operands);
  }

  /// Only b is ever a tangent.
  Term operator()(prim::Substitute how) {
    how.is_transposed = !how.is_transposed;
    return out_.add({how, at_.type()}, shape_, {at_.operand(0), cotangent_});
  }

  Term operator()(prim::Unstack part) {
    const Id zeros = out_.constant(at_.type(), 0, shape_);
    return out_.add({prim::Stack{}, at_.type()}, own_,
                    {part.is_imaginary ? zeros : cotangent_, part.is_imaginary ? cotangent_ : zeros});
  }
  Term operator()(prim::Stack) { return unstack(out_, cotangent_, k_ == 1); }

  /// The conjugate transform. Both operands get an equal one, and `simplify` merges the two.
  Term operator()(prim::Fourier fourier) {
    prim::Transform back = fourier.transform();
    std::swap(back.pads, back.cuts);
    const Id both = out_.add(
        {prim::Fourier::of(back), at_.type()}, prim::stacked(own_),
        {unstack(out_, cotangent_, true), unstack(out_, cotangent_, false), at_.operand(prim::Fourier::kTable)});
    return unstack(out_, both, k_ == prim::Fourier::kReal);
  }

  /// No rule applies these to a tangent.
  template <OneOf<prim::Constant, prim::Blank, prim::Counter, prim::Table, prim::Iota, prim::Affine, prim::Random,
                  prim::UserCall, prim::Subtrees, prim::Sort, prim::Select, prim::Tally, prim::Factor>
                P>
  Term operator()(P) {
    throw_unexpected(op_);
  }

 private:
  Term to_base(prim::Update update) {
    if (update.combine == Combine::Add) return cotangent_;
    // As in a concat, whose first part then has a box.
    const Axis axis = first_axis(update.axes);
    const std::int64_t start = at_.number(prim::Update::kFirstStart).value_or(0);
    const bool reaches_end = start > 0 && static_cast<std::size_t>(start) + at_.shape(1)[axis] == shape_[axis];
    if (update.axes == only(axis) && reaches_end && !update.is_small && own_ == shape_)
      return box(out_.slice(cotangent_, axis, 0, static_cast<std::size_t>(start)), axis, out_.constant(Type::I64, 0));
    std::vector<Id> operands = all_operands();
    operands[0] = cotangent_;
    operands[1] = out_.constant(at_.type(), 0, out_.shape(at_.operand(1)));
    return out_.add({update, at_.type()}, shape_, operands);
  }

  /// Only the box of a shift may reach outside.
  Term to_values(prim::Update update) {
    std::vector<Id> starts;
    for (std::size_t k = prim::Update::kFirstStart; k < at_.arity() && update.is_shift; ++k)
      starts.push_back(negated(k));
    if (update.is_shift) return shifted(update.axes, starts);
    Id part = cotangent_;
    for (const Axis axis : kAxes) {
      if (!has(update.axes, axis)) continue;
      part = out_.add({prim::Slice{axis, false}, at_.type()}, with_extent(out_.shape(part), axis, own_[axis]),
                      {part, at_.operand(update.start_operand(axis))});
    }
    return part;
  }

  /// The cotangent from some starts on, in zeros that have the operand's extents along those axes.
  Id shifted(AxisSet axes, std::vector<Id> starts) {
    Shape shape = shape_;
    for (const Axis axis : kAxes) {
      if (has(axes, axis)) shape[axis] = own_[axis];
    }
    prim::Update update = prim::Update::of(Combine::Replace, axes, shape_, shape);
    update.is_shift = true;
    update.is_small = false;
    starts.insert(starts.begin(), {zero(), cotangent_});
    return out_.add({update, at_.type()}, shape, starts);
  }

  static BoxTerm box(Id values, Axis axis, Id start) {
    BoxTerm term{values};
    term.starts[ordinal(axis)] = start;
    return term;
  }

  /// Whether an operand is a Constant that can neither hide an infinity nor be one.
  bool is_ordinary_number(std::size_t k) const {
    const std::uint64_t bits = at_.trace.bindings.values[at_.operand(k)];
    if (!out_.op(at_.operand(k)).is<prim::Constant>()) return false;
    return at_.type(k) == Type::F32 ? std::isnormal(from_bits<float>(bits)) : std::isnormal(from_bits<double>(bits));
  }

  /// A number stays one, so that tiles and hints can see it.
  Id negated(std::size_t k) {
    const auto number = at_.number(k);
    return number ? out_.constant(-*number) : out_.call(fn::negate, {out_.convert(at_.operand(k), Type::I64)});
  }
  Id reversed(Id id, Axis axis) { return out_.slice(id, axis, own_[axis] - 1, own_[axis], -1); }
  Id zero() { return out_.constant(at_.type(), 0); }
  Id only_where(Id mask, Id value) { return out_.call(fn::cond, {mask, value, zero()}); }
  Id same(std::initializer_list<Id> operands) { return out_.add(op_, shape_, operands); }
  std::int64_t extent_along(Axis axis) const { return static_cast<std::int64_t>(own_[axis]); }
  std::vector<Id> all_operands() const {
    const std::span<const Id> operands = at_.trace.program.operands(at_.id);
    return {operands.begin(), operands.end()};
  }

  TraceBuilder& out_;
  const InstructionView at_;
  const std::size_t k_;
  const Id cotangent_;
  // These are copies, since the trace grows meanwhile.
  const Operation op_;
  const Shape shape_;
  const Shape own_;  // the operand's
};

}  // namespace

Term transposed(TraceBuilder& out, Id instruction, std::size_t k, Id cotangent) {
  Transpose transpose(out, instruction, k, cotangent);
  const Operation op = out.op(instruction);
  return visit(op, [&]<class P>(const P& primitive) -> Term {
    if constexpr (kIsComputed<P>) return transpose(primitive);
    throw_unexpected(op);
  });
}

}  // namespace steep::detail::passes
