// Builds, hashes and prints Programs.
#include "core/ir/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

namespace steep::detail {
namespace {

// Nearly every trace has a few shapes, and a search finds them faster than a map.
constexpr std::uint32_t kSearched = 8;

std::string_view bytes_of(const std::vector<Instruction>& code) {
  static_assert(std::has_unique_object_representations_v<Instruction>);
  return {reinterpret_cast<const char*>(code.data()), code.size() * sizeof(Instruction)};
}

}  // namespace

bool Program::operator==(const Program& other) const {
  return bytes_of(code) == bytes_of(other.code) && shape_axes == other.shape_axes && outputs == other.outputs &&
         wide == other.wide && splits_blocks == other.splits_blocks;
}

std::size_t ProgramHash::operator()(const Program& program) const {
  return std::hash<std::string_view>{}(bytes_of(program.code));
}

TraceBuilder::TraceBuilder(std::size_t expected_size) {
  trace.program.code.reserve(expected_size);
  trace.bindings.values.reserve(expected_size);
  trace.bindings.shapes.reserve(kSearched);
  trace.program.shape_axes.reserve(kSearched);
}

Id TraceBuilder::add(const Operation& op, const Shape& shape, const std::array<Id, kMostOperands>& in,
                     std::uint64_t value) {
  trace.program.code.push_back({op, number_of(shape), in});
  trace.bindings.values.push_back(value);
  if (op.kind == Kind::Random && op.arity == 3) {
    const bool known = trace.program[in[2]].op.kind == Kind::Constant;
    trace.program.wide |= !known || trace.bindings.values[in[2]] > kMostNarrow;
    trace.program.splits_blocks |= !known || trace.bindings.values[in[2]] % 4 != 0;
  }
  return trace.program.size() - 1;
}

std::uint32_t TraceBuilder::number_of(const Shape& shape) {
  std::vector<Shape>& shapes = trace.bindings.shapes;
  const auto count = static_cast<std::uint32_t>(shapes.size());
  for (std::uint32_t number = 0; number < std::min(count, kSearched); ++number) {
    if (shapes[number] == shape) return number;
  }
  if (count >= kSearched) {
    const auto [entry, added] = later_shapes_.try_emplace({shape.width, shape.height, shape.depth, shape.batch}, count);
    if (!added) return entry->second;
  }
  trace.program.shape_axes.push_back(long_axes(shape));
  trace.program.wide |= shape.size() > kMostNarrow;
  // Last, because the shape may be one of the trace's own, which move when their list grows.
  shapes.push_back(shape);
  return count;
}

std::vector<Id> last_uses(const Program& program) {
  std::vector<Id> last(program.size());
  for (Id id = 0; id < program.size(); ++id) {
    last[id] = id;
    for (const Id operand : program[id].operands()) last[operand] = id;
  }
  for (const Id output : program.outputs) last[output] = kNone;
  return last;
}

bool has_draws(const Program& program) {
  return std::ranges::any_of(program.code, [](const Instruction& each) { return each.op.kind == Kind::Random; });
}

bool has_f64(const Program& program) {
  return std::ranges::any_of(program.code, [](const Instruction& each) { return each.op.type == Type::F64; });
}

std::string to_string(const Trace& trace) {
  std::string text;
  std::size_t indent = 2;
  for (Id id = 0; id < trace.program.size(); ++id) {
    const Operation& op = trace.program[id].op;
    if (op.kind == Kind::EndLoop) indent -= 2;
    text += fmt::format("{:{}}%{} = {}", "", indent, id, name_of(op));
    for (const Id operand : trace.program[id].operands()) text += fmt::format(" %{}", operand);
    if (op.kind == Kind::Constant) {
      text +=
          with_type(op.type, [&]<class T>(T) { return fmt::format(" {}", from_bits<T>(trace.bindings.values[id])); });
    }
    const bool output = std::ranges::count(trace.program.outputs, id) != 0;
    text += fmt::format(" : {}[{}]{}\n", name_of(op.type), to_string(trace.shape(id)), output ? ", output" : "");
    if (op.kind == Kind::Loop) indent += 2;
  }
  return text;
}

}  // namespace steep::detail
