// Writes each instruction once for each box that is demanded of it, with positions that count from that box.
#include "core/passes/part.hpp"

#include <algorithm>

#include "core/ir/rewriter.hpp"
#include "core/passes/demand.hpp"

namespace steep::detail {
namespace {

class PartWriter {
 public:
  PartWriter(const Trace& trace, std::span<const Origin> origins, std::span<const Want> wants)
      : trace_(trace), demand_(trace, origins, wants), written_(trace.program.size()) {
    for (Id id = 0; id < trace.program.size(); ++id) write(id);
    for (const Want& want : wants) {
      const Id output = fetch(want.id, want.box);
      part.builder.trace.program.outputs.push_back(output);
    }
    part.builder.trace.bindings.table = trace.bindings.table;
  }

  Part part;

 private:
  /// Gives a rule what it asked for in its first run.
  class Answer final : public PartCut {
   public:
    Answer(PartWriter& writer, Id id, const Box& wanted)
        : PartCut(writer.part.builder, {writer.trace_, id}, wanted, writer.demand_), writer_(writer) {}
    Id fetch(Id id, const Box& needed) override { return writer_.fetch(id, needed); }
    Id take(const Region& region, const Shape& shape) override { return writer_.input(region, shape); }

   private:
    PartWriter& writer_;
  };

  void write(Id id) {
    const Program& program = trace_.program;
    if (const Id array = demand_.array(id); array != kNone) {
      for (const Box& box : demand_.boxes(id)) {
        Region region(array, trace_.type(id), trace_.shape(id), box);
        if (trace_.shape(id) == trace_.shape(array)) region.box = box;
        written_[id].push_back(input(region, box.shape));
      }
    } else if (const LoopPart* const loop = demand_.loop(id)) {
      written_[id] = Answer(*this, id, {}).write_loop(*loop);
    } else if (program[id].op.is<prim::Result>() && !demand_.boxes(id).empty()) {
      written_[id] = {written_[program.operand(id, 0)][program[id].op.as<prim::Result>().index]};
    } else {
      for (const Box& box : demand_.boxes(id)) written_[id].push_back(Answer(*this, id, box).write());
    }
  }

  Id fetch(Id id, const Box& box) {
    id = demand_.home(id);
    const std::vector<Box>& boxes = demand_.boxes(id);
    const auto around = std::ranges::find_if(boxes, [&](const Box& each) { return each.contains(box); });
    Id result = written_[id].at(static_cast<std::size_t>(around - boxes.begin()));
    for (const Axis axis : kAxes)
      result = part.builder.slice(result, axis, box.first(axis) - around->first(axis), box.shape[axis]);
    return result;
  }

  Id input(const Region& region, const Shape& shape) {
    part.regions.push_back(region);
    return part.builder.input(region.type, shape, part.regions.size() - 1);
  }

  const Trace& trace_;
  Demand demand_;
  std::vector<std::vector<Id>> written_;  // for each box, or for each result of a loop
};

}  // namespace

Id PartCut::write() {
  return visit(at.op(), [&]<class P>(const P& primitive) -> Id {
    if constexpr (kIsComputed<P>) return primitive.part(*this);
    throw_unexpected(at.op());
  });
}

std::vector<Id> PartCut::write_loop(const LoopPart& part) {
  if (!part.box) {
    std::vector<Id> operands(at.arity());
    for (std::size_t k = 0; k < operands.size(); ++k) operands[k] = operand(k, Box::whole(at.shape(k)));
    return out.add_results(out.add_with_body(at.op(), operands, at.trace.body(at.id)));
  }
  const auto attributes = at.op().as<prim::Loop>();
  LoopBuilder loop(out, attributes.has_test() ? kNone : operand(at.arity() - 1, {}));
  std::vector<Id> carries(attributes.carries);
  for (std::size_t k = 0; k < carries.size(); ++k)
    carries[k] = loop.carry(operand(k, part.box->in_operand(at.shape(k))));

  // The body's regions are regions of the loop's operands.
  const Trace& body = part.body.builder.trace;
  Rewriter inside(body, loop.body);
  for (Id id = 0; id < body.program.size(); ++id) {
    if (!body.program[id].op.is<prim::Input>()) continue;
    Region region = part.body.regions[body.bindings.values[id]];
    const std::size_t position = at.trace.program.body(at.id)[region.array].op.as<prim::Parameter>().position;
    region.array = demand_.array(at.operand(position));
    if (position < carries.size()) {
      inside[id] = carries[position];
    } else {
      inside[id] = loop.capture(region.box ? operand(position, *region.box) : take(region, body.shape(id)));
    }
  }
  inside.copy_rest();
  loop.take_outputs(inside);
  return loop.finish();
}

std::optional<Id> PartCut::pack(Id vector, const AffineForm<Id>& index) {
  if (!demand_.has_regions(vector)) return {};
  Region region(demand_.array(vector), at.trace.type(vector), {}, {});
  region.offset = static_cast<std::size_t>(index.low());
  for (std::size_t k = 0; k < index.terms.size(); ++k) {
    region.shape[kAxes[k]] = index.terms[k].count;
    region.strides[k] = static_cast<std::size_t>(std::abs(index.terms[k].stride));
  }
  return take(region, region.shape.size());
}

std::size_t Part::bytes() const {
  std::size_t total = 0;
  for (const Region& region : regions) total += region.bytes();
  for (const Id output : builder.trace.program.outputs) total += builder.trace.bytes(output);
  return total;
}

Part part_of(const Trace& trace, std::span<const Origin> origins, std::span<const Want> wants) {
  return std::move(PartWriter(trace, origins, wants).part);
}

}  // namespace steep::detail
