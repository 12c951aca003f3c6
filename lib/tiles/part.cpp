// Writes each instruction once for each box that is demanded of it, with positions that count from that box.
#include "lib/tiles/part.hpp"

#include <algorithm>
#include <map>

namespace steep::detail::tiles {
namespace {

Id add_view(TraceBuilder& out, Kind kind, Id source, Axis axis, std::size_t count, std::int64_t start,
            std::optional<std::int64_t> step = {}) {
  const Operation op{kind, out.trace.program[source].op.type, {}, static_cast<std::uint8_t>(step ? 3 : 2), only(axis)};
  const Id first = out.constant(start), stride = step ? out.constant(*step) : 0;
  return out.add(op, with_extent(out.trace.shape(source), axis, count), {source, first, stride});
}

/// Writes instructions for write_affine, among others.
struct Writer {
  Id constant(Number number) const { return out.constant(number); }
  Id iota(Type type, Axis axis, std::size_t count) const {
    return out.add({.kind = Kind::Iota, .type = type, .axes = only(axis)}, with_extent({}, axis, count));
  }
  Id pass(Type type, Id loop) const { return converted(loops.at(loop), type); }
  Id converted(Id id, Type type) const {
    const Type from = out.trace.program[id].op.type;
    return from == type ? id : out.add(function_operation(cast_function(type), from), out.trace.shape(id), {id});
  }
  template <class... Ids>
  Id call(std::string_view function, Ids... operands) const {
    Shape shape;
    for (const Id id : {operands...}) shape = broadcast(function, shape, out.trace.shape(id));
    const Type type = out.trace.program[std::array{operands...}.back()].op.type;
    return out.add(function_operation(find_function(function), type), shape, {operands...});
  }

  TraceBuilder& out;
  std::map<Id, Id> loops = {};
};

class PartWriter {
 public:
  PartWriter(const Trace& trace, std::span<const Origin> origins, std::span<const Want> wants)
      : trace_(trace), program_(trace.program), demand_(trace, origins, wants), written_(program_.size()) {
    const auto write_boxes = [&](Id id) {
      for (const Box& box : demand_.boxes(id)) written_[id].push_back(write(id, box));
    };
    // A loop's results must follow its end without a gap, so those that are in memory come before it.
    const auto comes_early = [&](Id id) { return program_[id].op.kind == Kind::Exit && demand_.array(id) != kNone; };
    for (Id id = 0; id < program_.size(); ++id) {
      if (comes_early(id)) write_boxes(id);
    }
    for (Id id = 0; id < program_.size(); ++id) {
      if (demand_.loops.outermost[id] == id && !demand_.boxes(id).empty()) fetch_for_loop(id);
      if (!comes_early(id)) write_boxes(id);
    }
    std::vector<Id>& outputs = out_.trace.program.outputs;
    for (const Want& want : wants) {
      const Id id = fetch(want.id, want.box);
      const bool is_taken = out_.trace.program[id].op.kind == Kind::Input || std::ranges::count(outputs, id) != 0;
      outputs.push_back(is_taken ? writer_.call("copy", id) : id);
    }
  }

  Part part;

 private:
  Id fetch(Id id, const Box& box) {
    id = demand_.home(id);
    const std::vector<Box>& boxes = demand_.boxes(id);
    const auto around = std::ranges::find_if(boxes, [&](const Box& each) { return each.contains(box); });
    Id result = written_[id].at(static_cast<std::size_t>(around - boxes.begin()));
    for (const Axis axis : kAxes)
      result = part.add_slice(result, axis, box.first(axis) - around->first(axis), box.shape[axis]);
    return result;
  }

  /// For a view across an edge, the first of its two boxes.
  Id operand(Id id, const Box& box, std::size_t k) {
    const Id from = program_[id].in[k];
    if (demand_.loops.inside(from)) return written_[from].at(0);
    if (const auto ready = before_loop_.find({id, k}); ready != before_loop_.end()) return ready->second;
    const std::vector<Box> boxes = demand_.of_operand(id, box, k);
    return boxes.empty() ? pack(id, box) : fetch(from, boxes[0]);
  }

  /// Inputs cannot stand in a loop.
  void fetch_for_loop(Id loop) {
    for (Id id = loop; id < demand_.loops.partner[loop]; ++id) {
      for (std::size_t k = 0; k < (program_[id].op.is_affine() ? 1 : program_[id].op.arity); ++k) {
        if (program_[id].in[k] < loop) before_loop_[{id, k}] = operand(id, demand_.boxes(id)[0], k);
      }
    }
  }

  Id input(const Region& region, const Shape& shape) {
    part.regions.push_back(region);
    return out_.add({.type = region.type}, shape, {}, part.regions.size() - 1);
  }

  /// The terms from the shortest stride up, which become the axes of the packed elements.
  Affine<Id> sorted_index(Id gather, const Box& box) const {
    Affine<Id> affine = demand_.index_in(gather, box);
    std::ranges::sort(affine.terms, {}, [](const auto& term) { return std::abs(term.stride); });
    return affine;
  }

  Id pack(Id gather, const Box& box) {
    const Affine<Id> affine = sorted_index(gather, box);
    Region region(demand_.array(program_[gather].in[0]), program_[gather].op.type, {}, {});
    region.offset = static_cast<std::size_t>(affine.low());
    for (std::size_t k = 0; k < affine.terms.size(); ++k) {
      region.shape[kAxes[k]] = affine.terms[k].count;
      region.strides[k] = static_cast<std::size_t>(std::abs(affine.terms[k].stride));
    }
    return input(region, region.shape.size());
  }

  Id write_gather(Id id, const Box& box) {
    const Id source = operand(id, box, 0);
    Affine<Id> affine = sorted_index(id, box);
    if (demand_.packs(id, affine)) {
      std::int64_t stride = 1;
      for (auto& term : affine.terms) {
        term.stride = term.stride < 0 ? -stride : stride;
        stride *= static_cast<std::int64_t>(term.count);
      }
    }
    affine.base -= affine.low();
    const Id index = write_affine(affine, index_type_for(out_.trace.shape(source).size()), writer_);
    return out_.add(program_[id].op, box.shape, {source, index});
  }

  Id write_move(Id id, const Box& box) {
    const Operation& op = program_[id].op;
    const Axis axis = op.axis();
    const std::size_t count = box.shape[axis];
    const std::vector<Box> from = demand_.of_operand(id, box, 0);
    const Id source = fetch(program_[id].in[0], from[0]);
    const auto first = static_cast<std::int64_t>(box.first(axis)),
               origin = static_cast<std::int64_t>(from[0].first(axis));
    const std::int64_t start = demand_.number(id, 1);
    if (op.kind == Kind::Stride) {
      const std::int64_t step = demand_.number(id, 2);
      return add_view(out_, op.kind, source, axis, count, start + first * step - origin, step);
    }
    if (op.kind == Kind::Clamp) {
      const auto reach = static_cast<std::int64_t>(count);
      return add_view(out_, op.kind, source, axis, count, std::clamp(start + first - origin, -reach, reach));
    }
    if (op.kind == Kind::Wrap && count == trace_.shape(id)[axis])
      return add_view(out_, op.kind, source, axis, count, start);
    if (from.size() == 1) return source;
    const auto edge = static_cast<std::int64_t>(from[0].shape[axis]);
    const Id before = add_view(out_, Kind::Clamp, source, axis, count, 0);
    const Id after = add_view(out_, Kind::Clamp, fetch(program_[id].in[0], from[1]), axis, count, -edge);
    const Id positions = writer_.iota(Type::I64, axis, count);
    return writer_.call("cond", writer_.call("isless", positions, out_.constant(edge)), before, after);
  }

  Id write_positions(const Operation& op, const Box& box) {
    const Id within = out_.add({.kind = Kind::Iota, .type = Type::I64, .axes = op.axes}, box.shape);
    return writer_.converted(writer_.call("add", within, out_.constant({Type::I64, box.first(op.axis())})), op.type);
  }

  Id write(Id id, const Box& box) {
    Operation op = program_[id].op;
    const Shape& shape = trace_.shape(id);
    if (demand_.array(id) != kNone) return input({demand_.array(id), op.type, shape, box}, box.shape);
    if (op.is_affine()) return write_gather(id, box);
    if (op.kind >= Kind::Slice && op.kind <= Kind::Clamp) return write_move(id, box);
    if (op.kind == Kind::Iota && box.shape[op.axis()] != shape[op.axis()]) return write_positions(op, box);
    std::array<Id, kMostOperands> in{};
    for (std::size_t k = 0; k < op.arity; ++k) in[k] = operand(id, box, k);
    if (op.kind == Kind::Random && box.shape != shape) {
      const std::uint64_t earlier = op.arity == 3 ? trace_.bindings.values[program_[id].in[2]] : 0;
      op.arity = 3;
      in[2] = out_.constant(earlier + Region(id, op.type, shape, box).offset);
    }
    const Id result = out_.add(op, box.shape, in, trace_.bindings.values[id]);
    if (op.kind == Kind::Loop) writer_.loops[id] = result;
    return result;
  }

  const Trace& trace_;
  const Program& program_;
  Demand demand_;
  TraceBuilder& out_ = part.builder;
  Writer writer_{out_};
  std::vector<std::vector<Id>> written_;  // for each box
  std::map<std::pair<Id, std::size_t>, Id> before_loop_;
};

}  // namespace

Id Part::add_slice(Id source, Axis axis, std::size_t first, std::size_t count) {
  if (count == builder.trace.shape(source)[axis]) return source;
  return add_view(builder, Kind::Slice, source, axis, count, static_cast<std::int64_t>(first));
}

Id Part::add_reshape(Id source, const Shape& shape) {
  if (shape == builder.trace.shape(source)) return source;
  return builder.add({.kind = Kind::Reshape, .type = builder.trace.program[source].op.type, .arity = 1}, shape,
                     {source});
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

}  // namespace steep::detail::tiles
