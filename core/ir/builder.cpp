// Appends instructions, numbers shapes in order of appearance, and keeps a Program's summary up to date.
#include "core/ir/builder.hpp"

#include <algorithm>

#include "core/ir/loops.hpp"

namespace steep::detail {
namespace {

// Nearly every trace has a few shapes, and a search finds them faster than a map.
constexpr std::uint32_t kSearchedShapes = 8;

}  // namespace

TraceBuilder::TraceBuilder(std::size_t expected_size) {
  trace.program.code.reserve(expected_size);
  trace.program.all_operands.reserve(2 * expected_size);
  trace.program.shape_axes.reserve(kSearchedShapes);
  trace.bindings.values.reserve(expected_size);
  trace.bindings.shapes.reserve(kSearchedShapes);
}

Id TraceBuilder::add(const Operation& op, const Shape& shape, std::span<const Id> operands, std::uint64_t value) {
  Program& program = trace.program;
  const Id id = program.size();
  const std::uint32_t shape_number = number_of(shape);
  // Filled in place. Copying a temporary that was just written field by field stalls a CPU, for most of this function's
  // time.
  const Operation own = op;
  Instruction& added = program.code.emplace_back();
  added.op = own;
  added.shape = shape_number;
  added.first_operand = static_cast<std::uint32_t>(program.all_operands.size());
  added.arity = static_cast<std::uint32_t>(operands.size());
  for (const Id operand : operands) program.all_operands.push_back(operand);
  program.kinds |= std::uint64_t{1} << own.kind();
  trace.bindings.values.push_back(value);
  if (own.is<prim::Random>() && operands.size() > prim::Random::kFirstElement) {
    const auto first = InstructionView{trace, id}.number(prim::Random::kFirstElement);
    program.wide |= first ? static_cast<std::uint64_t>(*first) > kMostNarrow
                          : type(operands[prim::Random::kFirstElement]) != Type::I32;
    program.splits_blocks |= !first || *first % 4 != 0;
  }
  // It may index an array that lies in another piece of the trace.
  program.wide |= own.is<prim::Affine>() && own.type == Type::I64;
  return id;
}

Id TraceBuilder::add_with_body(Operation op, std::span<const Id> operands, Trace body) {
  if (op.is<prim::Loop>()) op = with_way_of(op, body.program);
  const Id id = add(op, {}, operands);
  Program& program = trace.program;
  program.code[id].body = static_cast<std::uint32_t>(program.bodies.size());
  program.kinds |= body.program.kinds;
  program.wide |= body.program.wide;
  program.splits_blocks |= body.program.splits_blocks;
  program.bodies.push_back(std::move(body.program));
  trace.bindings.bodies.push_back(std::move(body.bindings));
  return id;
}

Id TraceBuilder::add_result(Id source, std::size_t index) {
  const Program& body = trace.program.body(source);
  const Instruction& output = body[output_of_result(op(source), body, index)];
  const Shape shape = trace.bindings.bodies[trace.program[source].body].shapes[output.shape];
  return add(result_operation(op(source), index, output.op.type), shape, {source});
}

std::vector<Id> TraceBuilder::add_results(Id source) {
  std::vector<Id> results(count_results(op(source), trace.program.body(source)));
  for (std::size_t k = 0; k < results.size(); ++k) results[k] = add_result(source, k);
  return results;
}

std::uint32_t TraceBuilder::number_of(const Shape& shape) {
  std::vector<Shape>& shapes = trace.bindings.shapes;
  const auto count = static_cast<std::uint32_t>(shapes.size());
  for (std::uint32_t number = 0; number < std::min(count, kSearchedShapes); ++number) {
    if (shapes[number] == shape) return number;
  }
  if (count >= kSearchedShapes) {
    const auto [entry, added] = later_shapes_.try_emplace({shape.width, shape.height, shape.depth, shape.batch}, count);
    if (!added) return entry->second;
  }
  trace.program.shape_axes.push_back(long_axes(shape));
  trace.program.wide |= shape.size() > kMostNarrow;
  // Last, because the shape may be one of the trace's own, which move when their list grows.
  shapes.push_back(shape);
  return count;
}

Id append_copy(Trace& trace, Id id) {
  Program& program = trace.program;
  program.code.push_back({function_operation(fn::copy, trace.type(id)), program[id].shape,
                          static_cast<std::uint32_t>(program.all_operands.size()), 1});
  program.all_operands.push_back(id);
  program.kinds |= std::uint64_t{1} << kind_of<prim::Elementwise>();
  trace.bindings.values.push_back(0);
  return program.size() - 1;
}

}  // namespace steep::detail
