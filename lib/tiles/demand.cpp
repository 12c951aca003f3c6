// One rule for each kind of instruction. What has no finer rule is needed whole, and needs its operands whole.
#include "lib/tiles/demand.hpp"

#include <algorithm>
#include <map>

namespace steep::detail::tiles {
namespace {

constexpr std::size_t kMostBoxes = 8;

/// Draws are numbered in flat order, so they come in boxes that are one stretch of it.
Box contiguous(const Box& box, const Shape& array) {
  return box.widened(array, static_cast<AxisSet>(std::max<AxisSet>(std::bit_floor(long_axes(box.shape)), 1) - 1));
}

Box between(const Box& box, Axis axis, std::int64_t a, std::int64_t b) {
  return box.with(axis, static_cast<std::size_t>(std::min(a, b)), static_cast<std::size_t>(std::abs(a - b)) + 1);
}

}  // namespace

bool renames(const Trace& trace, Id id) {
  const auto& [op, shape, in] = trace.program[id];
  return op.kind == Kind::Reshape ||
         (op.kind == Kind::Function && op.function().name == "copy" && trace.program[in[0]].shape == shape);
}

Demand::Demand(const Trace& trace, std::span<const Origin> origins, std::span<const Want> wants)
    : loops(trace.program), trace_(trace), program_(trace.program), origins_(origins), boxes_(program_.size()) {
  name_arrays();
  for (const Want& want : wants) add(want.id, want.box);
  for (Id id = program_.size(); id-- > 0;) {
    const Instruction& instruction = program_[id];
    if (instruction.op.kind == Kind::EndLoop && loops.outermost[id] == instruction.in[0])
      spread_over_loop(instruction.in[0]);
    if (array_[id] != kNone || instruction.op.kind == Kind::Exit) continue;
    for (const Box& box : boxes_[id]) {
      for (std::size_t k = 0; k < instruction.op.arity; ++k) {
        if (loops.inside(instruction.in[k])) continue;
        for (const Box& needed : of_operand(id, box, k)) add(instruction.in[k], needed);
      }
    }
  }
}

void Demand::name_arrays() {
  std::map<std::pair<Id, std::uint32_t>, Id> homes;
  for (Id id = 0; id < program_.size(); ++id) {
    const Id source = renames(trace_, id) ? array_[program_[id].in[0]] : kNone;
    const bool names_parts = source != kNone && origins_[source] == Origin::Parts;
    array_.push_back(origins_[id] != Origin::Computed ? id : names_parts ? source : kNone);
    home_.push_back(array_[id] == kNone ? id : homes.try_emplace({array_[id], program_[id].shape}, id).first->second);
  }
}

Box Demand::computable(Id id, const Box& box) const {
  const Operation& op = program_[id].op;
  const Shape& shape = trace_.shape(id);
  if (array_[id] != kNone) return origins_[array_[id]] == Origin::Parts ? box : Box::whole(shape);
  switch (op.kind) {
    case Kind::Random:
      return contiguous(box, shape);
    case Kind::Scan:
      return box.widened(shape, op.axes);
    case Kind::Sort:
    case Kind::Argsort:
      return box.widened(shape, only(Axis::X));
    case Kind::Reshape:
    case Kind::Sparse:
    case Kind::Reduce:
    case Kind::Scatter:
      return Box::whole(shape);
    default:
      return box;
  }
}

/// Boxes merge if that takes no more elements than they have apart.
void Demand::add(Id id, Box box) {
  std::vector<Box>& list = boxes_[home_[id]];
  for (bool merged = true; merged;) {
    box = computable(id, box);
    const auto near = std::ranges::find_if(list, [&](const Box& other) {
      return list.size() >= kMostBoxes || bounding(box, other).shape.size() <= box.shape.size() + other.shape.size();
    });
    merged = near != list.end();
    if (!merged) break;
    box = bounding(box, *near);
    list.erase(near);
  }
  list.push_back(box);
}

/// A loop runs once, for a box that holds what any of its results is needed for.
void Demand::spread_over_loop(Id loop) {
  const Id end = loops.partner[loop];
  Id last = end;
  std::optional<Want> needed;
  bool alike = true, draws = false;
  for (; last + 1 < program_.size() && program_[last + 1].op.kind == Kind::Exit; ++last) {
    for (const Box& box : array_[last + 1] == kNone ? boxes_[last + 1] : std::vector<Box>{}) {
      alike &= !needed || program_[needed->id].shape == program_[last + 1].shape;
      needed = {last + 1, needed && alike ? bounding(needed->box, box) : box};
    }
  }
  if (!needed) return;
  const Shape& shape = trace_.shape(needed->id);
  for (Id id = loop; id < end; ++id) {
    draws |= program_[id].op.kind == Kind::Random;
    alike &=
        std::ranges::all_of(kAxes, [&](Axis a) { return trace_.shape(id)[a] == 1 || trace_.shape(id)[a] == shape[a]; });
  }
  const Box box = draws ? contiguous(needed->box, shape) : needed->box;
  for (Id id = loop; id <= last; ++id) {
    if (id <= end || (array_[id] == kNone && !boxes_[id].empty()))
      boxes_[id] = {alike ? box.in_operand(trace_.shape(id)) : Box::whole(trace_.shape(id))};
  }
}

std::int64_t Demand::number(Id view, std::size_t k) const {
  return from_bits<std::int64_t>(trace_.bindings.values[program_[view].in[k]]);
}

Affine<Id> Demand::index_in(Id gather, const Box& box) const {
  Affine<Id> affine = read_affine(trace_, program_[gather].in[1]);
  for (auto& term : affine.terms) {
    if (term.loop) continue;
    affine.base += term.stride * static_cast<std::int64_t>(box.first(term.axis));
    term.count = box.shape[term.axis];
  }
  std::erase_if(affine.terms, [](const auto& term) { return term.count == 1; });
  return affine;
}

bool Demand::packs(Id gather, const Affine<Id>& affine) const {
  const Id source = array_[program_[gather].in[0]];
  double taken = 1;
  for (const auto& term : affine.terms) taken *= static_cast<double>(term.count);
  return source != kNone && origins_[source] == Origin::Parts && affine.terms.size() <= kAxes.size() &&
         1.5 * taken < static_cast<double>(affine.high() - affine.low());
}

std::vector<Box> Demand::of_operand(Id id, const Box& box, std::size_t k) const {
  const Operation& op = program_[id].op;
  const Shape& operand = trace_.shape(program_[id].in[k]);
  if (op.is_affine()) {
    const Affine<Id> affine = index_in(id, box);
    if (k > 0 || packs(id, affine)) return {};
    return {between({}, Axis::X, affine.low(), affine.high())};
  }
  const bool moves = op.kind >= Kind::Slice && op.kind <= Kind::Clamp;
  if (moves && k > 0) return {};
  const Axis axis = op.axes == 0 ? Axis::X : op.axis();
  const auto first = static_cast<std::int64_t>(box.first(axis)), last = static_cast<std::int64_t>(box.end(axis)) - 1;
  const auto extent = static_cast<std::int64_t>(operand[axis]);
  const std::int64_t start = moves ? number(id, 1) : 0;
  switch (op.kind) {
    case Kind::Slice:
      return {between(box, axis, start + first, start + last)};
    case Kind::Stride:
      return {between(box, axis, start + first * number(id, 2), start + last * number(id, 2))};
    case Kind::Clamp:
      return {between(box, axis, std::clamp<std::int64_t>(start + first, 0, extent - 1),
                      std::clamp<std::int64_t>(start + last, 0, extent - 1))};
    case Kind::Wrap: {
      const std::int64_t from = (start + first) % extent, to = (start + last) % extent;
      if (box.shape[axis] == operand[axis]) return {box};
      if (from <= to) return {between(box, axis, from, to)};
      return {between(box, axis, from, extent - 1), between(box, axis, 0, to)};
    }
    case Kind::Swap: {
      const Axis a = op.axis(), b = kAxes[static_cast<std::size_t>(std::bit_width(op.axes)) - 1];
      return {box.with(a, box.first(b), box.shape[b]).with(b, box.first(a), box.shape[a])};
    }
    case Kind::Gather:
      return {box.in_operand(operand).widened(operand, k > 0 ? 0 : op.arity == 2 ? 0b01 : 0b11)};
    case Kind::MatMul: {
      // The left matrix gives rows and the right one columns, unless it is transposed.
      const Axis own = k == 0 ? Axis::Y : Axis::X, other = k == 0 ? Axis::X : Axis::Y;
      const bool transposed = (op.detail & (k == 0 ? kTransposedA : kTransposedB)) != 0;
      return {box.in_operand(operand)
                  .widened(operand, 0b11)
                  .with(transposed ? other : own, box.first(own), box.shape[own])};
    }
    case Kind::Reshape:
    case Kind::Sparse:
    case Kind::Reduce:
    case Kind::Scatter:
      return {Box::whole(operand)};
    default:
      return {box.in_operand(operand)};
  }
}

}  // namespace steep::detail::tiles
