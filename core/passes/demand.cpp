// Walks a trace backwards, and lets each primitive's rule ask for boxes of its operands.
//
//     %1 = exp %0 : f32[1000]                     is asked for 300..399 and 302..401, which merge into 300..401
//     %2 = slice %1, from 0 : f32[998]            asks for 300..399
//     %3 = slice %1, from 2 : f32[998]            asks for 302..401
//     %4 = subtract %3 %2, wanted at 300..399
//
// All readers of a value come after it, so its boxes are complete by its turn. Boxes that lie far apart, as the two
// ends of a wrapped shift do, stay apart.
#include "core/passes/demand.hpp"

#include <algorithm>

#include "core/ir/loops.hpp"

namespace steep::detail {
namespace {

constexpr std::size_t kMostBoxes = 8;

/// Notes what a rule asks for. What the rule writes is thrown away.
class Question final : public PartCut {
 public:
  Question(TraceBuilder& scratch, const InstructionView& instruction, const Box& wanted, Demand& demand)
      : PartCut(scratch, instruction, wanted, demand), asked_(demand) {}

  Id fetch(Id id, const Box& needed) override {
    asked_.add(id, needed);
    return out.input(at.trace.type(id), needed.shape, 0);
  }
  Id take(const Region& region, const Shape& shape) override { return out.input(region.type, shape, 0); }

 private:
  Demand& asked_;
};

/// The shape that all of a loop's carries broadcast to, if there is one.
std::optional<Shape> shape_of_elements(const InstructionView& loop) {
  Shape shape;
  for (std::size_t k = 0; k < loop.op().as<prim::Loop>().carries; ++k) {
    if (!can_broadcast(shape, loop.shape(k))) return {};
    shape = broadcast("loop", shape, loop.shape(k));
  }
  return shape;
}

/// The least box of a loop's elements that gives the wanted boxes of its results.
Box box_of_elements(const Trace& trace, std::span<const Want> results) {
  Box box;
  AxisSet known = 0;
  for (const Want& want : results) {
    const AxisSet axes = long_axes(trace.shape(want.id));
    for (const Axis axis : kAxes) {
      if (!has(axes, axis)) continue;
      const Box own = box.with(axis, want.box.first(axis), want.box.shape[axis]);
      box = has(known, axis) ? bounding(box, own) : own;
    }
    known |= axes;
  }
  return box;
}

}  // namespace

bool renames(const Trace& trace, Id id) {
  const InstructionView at{trace, id};
  return at.op().is<prim::Reshape>() || (at.op().is(fn::copy) && at.shape(0) == at.shape());
}

Demand::Demand(const Trace& trace, std::span<const Origin> origins, std::span<const Want> wants)
    : trace_(trace), program_(trace.program), origins_(origins), boxes_(program_.size()) {
  name_arrays();
  for (const Want& want : wants) add(want.id, want.box);
  TraceBuilder scratch;
  for (Id id = program_.size(); id-- > 0;) {
    if (array_[id] != kNone || program_[id].op.is<prim::Result>()) continue;
    if (program_[id].op.is<prim::Loop>()) plan_loop(id);
    if (const LoopPart* const part = loop(id)) Question(scratch, {trace, id}, {}, *this).write_loop(*part);
    for (const Box& box : boxes_[id]) Question(scratch, {trace, id}, box, *this).write();
  }
}

const LoopPart* Demand::loop(Id id) const {
  const auto found = loops_.find(id);
  return found != loops_.end() ? &found->second : nullptr;
}

void Demand::name_arrays() {
  std::map<std::pair<Id, std::uint32_t>, Id> homes;
  for (Id id = 0; id < program_.size(); ++id) {
    Id array = origins_[id] != Origin::Computed ? id : kNone;
    if (array == kNone && renames(trace_, id) && has_regions(program_.operand(id, 0)))
      array = array_[program_.operand(id, 0)];
    array_.push_back(array);
    home_.push_back(array == kNone ? id : homes.try_emplace({array, program_[id].shape}, id).first->second);
  }
}

Box Demand::computable(Id id, const Box& box) const {
  if (array_[id] != kNone) return origins_[array_[id]] == Origin::Whole ? Box::whole(trace_.shape(id)) : box;
  return visit(program_[id].op, [&]<class P>(const P& primitive) {
    if constexpr (kIsComputed<P>) return primitive.least_box({trace_, id}, box);
    return box;
  });
}

/// Boxes merge if that takes no more elements than they have apart.
void Demand::add(Id id, Box box) {
  std::vector<Box>& list = boxes_[home_[id]];
  for (;;) {
    box = computable(id, box);
    const auto near = std::ranges::find_if(list, [&](const Box& other) {
      return list.size() >= kMostBoxes || bounding(box, other).shape.size() <= box.shape.size() + other.shape.size();
    });
    if (near == list.end()) break;
    box = bounding(box, *near);
    list.erase(near);
  }
  list.push_back(box);
}

/// A loop runs once, for a box of its elements that holds whatever any of its results is needed for.
void Demand::plan_loop(Id id) {
  const InstructionView at{trace_, id};
  const auto loop = at.op().as<prim::Loop>();
  std::vector<Want> results;
  for (Id result = id + 1, end = end_of_results(program_, id); result < end; ++result) {
    if (array_[result] != kNone) continue;
    for (const Box& box : boxes_[result]) results.push_back({result, box});
  }
  if (results.empty()) return;

  LoopPart& part = loops_[id];
  if (const std::optional<Shape> shape = loop.is_replayed() ? std::nullopt : shape_of_elements(at)) {
    const Trace body = trace_.body(id);
    Box box = box_of_elements(trace_, results);
    if (body.program.contains<prim::Random>()) box = box.contiguous(*shape);
    std::vector<Origin> origins(body.program.size());
    for (Id inner = 0; inner < body.program.size(); ++inner) {
      if (!body.program[inner].op.is<prim::Parameter>()) continue;
      const std::size_t position = body.program[inner].op.as<prim::Parameter>().position;
      origins[inner] = position >= loop.carries && has_regions(at.operand(position)) ? Origin::Regions : Origin::Boxes;
    }
    std::vector<Want> next;
    next.reserve(body.program.outputs.size());
    for (const Id output : body.program.outputs) next.push_back({output, box.in_operand(body.shape(output))});
    part.body = part_of(body, origins, next);
    const bool keeps_to_box = std::ranges::all_of(part.body.regions, [&](const Region& region) {
      const bool is_carry = body.program[region.array].op.as<prim::Parameter>().position < loop.carries;
      return !is_carry || region.box == box.in_operand(body.shape(region.array));
    });
    if (keeps_to_box) part.box = box;
  }
  for (const Want& want : results) {
    const Shape& shape = trace_.shape(want.id);
    boxes_[want.id] = {part.box ? part.box->in_operand(shape) : Box::whole(shape)};
  }
}

}  // namespace steep::detail
