// A trace as a list of instructions: a Program for its structure, and Bindings for its numbers and sizes.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/ir/operation.hpp"

namespace steep::detail {

/// The position of an instruction in its Program. Each body counts from 0.
using Id = std::uint32_t;
inline constexpr Id kNone = ~Id{0};

/// The most elements for 32-bit positions. Views add up to twice an extent to one, and kernels round sizes up.
inline constexpr std::size_t kMostNarrow = std::size_t{1} << 30;
/// The narrowest type that indexes an array of this size.
constexpr Type index_type_for(std::size_t size) { return size <= kMostNarrow ? Type::I32 : Type::I64; }

/// An instruction with a body has several results. A Result instruction for each that is used follows it at once.
struct Instruction {
  Operation op;
  std::uint32_t shape = 0;  ///< equal shapes of one Program have equal numbers
  std::uint32_t first_operand = 0, arity = 0;
  std::uint32_t body = kNone;  ///< its position in `bodies`, if it has one

  bool has_body() const { return body != kNone; }
};

/// Holds no pointer, number or length, so a new seed, scalar or size gives the same Program.
struct Program {
  std::vector<Instruction> code;
  std::vector<Id> all_operands;     ///< each is an earlier instruction
  std::vector<AxisSet> shape_axes;  ///< for each shape, the axes whose extent is not 1
  std::vector<Id> outputs;
  /// A body sees nothing around it, but for its instruction's operands as its Parameters.
  std::vector<Program> bodies;

  // These cover the bodies too.
  std::uint64_t kinds = 0;     ///< a bit for each primitive that occurs
  bool wide = false;           ///< some position does not fit 32 bits
  bool splits_blocks = false;  ///< some draw starts within a generator's block of four
  bool is_excerpt = false;     ///< it is one of the pieces of a long trace
  bool repeats = false;        ///< it is a piece that the JIT launches for each pass of a loop

  Id size() const { return static_cast<Id>(code.size()); }
  const Instruction& operator[](Id id) const { return code[id]; }
  std::span<const Id> operands(Id id) const { return {all_operands.data() + code[id].first_operand, code[id].arity}; }
  Id operand(Id id, std::size_t k) const { return all_operands[code[id].first_operand + k]; }
  AxisSet axes(Id id) const { return shape_axes[code[id].shape]; }
  const Program& body(Id id) const { return bodies[code[id].body]; }

  template <class... Primitives>
  bool contains() const {
    return ((kinds >> kind_of<Primitives>() & 1) || ...);
  }
  /// Calls `visit` with the Operation of each instruction, those in bodies too.
  template <class Visit>
  void each_operation(Visit&& visit) const {
    for (const Instruction& instruction : code) visit(instruction.op);
    for (const Program& inner : bodies) inner.each_operation(visit);
  }
  bool operator==(const Program&) const;
};

struct ProgramHash {
  std::size_t operator()(const Program&) const;
};

struct Bindings {
  std::vector<Shape> shapes;
  /// For each instruction: a Constant's bits, which of the caller's arrays an Input is, or a replayed Counter's pass.
  std::vector<std::uint64_t> values;
  std::vector<Bindings> bodies;
  /// The numbers that Table instructions read. The outermost trace has them for all of its bodies.
  std::shared_ptr<const std::vector<std::uint64_t>> table;

  bool operator==(const Bindings&) const = default;
};

struct Trace {
  Program program;
  Bindings bindings;

  const Shape& shape(Id id) const { return bindings.shapes[program[id].shape]; }
  Type type(Id id) const { return program[id].op.type; }
  std::size_t bytes(Id id) const { return shape(id).size() * size_of(type(id)); }
  std::size_t bytes(std::span<const Id> ids) const {
    std::size_t total = 0;
    for (const Id id : ids) total += bytes(id);
    return total;
  }
  /// A copy of an instruction's body.
  Trace body(Id) const;
};

/// For each instruction, the last one that reads it: kNone for an output, and itself if none does.
std::vector<Id> last_uses(const Program&);

/// Throws Error, naming the instruction, if a trace breaks a rule of the IR.
void verify(const Trace&);
/// One instruction a line, with bodies indented.
std::string to_string(const Trace&);

}  // namespace steep::detail
