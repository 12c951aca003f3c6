// The flat form of a trace: a Program for its structure, and Bindings for its numbers and sizes.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/ir/operation.hpp"

namespace steep::detail {

/// The position of an instruction in its Program.
using Id = std::uint32_t;
inline constexpr Id kNone = ~Id{0};

/// The most elements for 32-bit positions. Views add up to twice an extent to one, and kernels round sizes up.
inline constexpr std::size_t kMostNarrow = std::size_t{1} << 30;

struct Instruction {
  Operation op;
  std::uint32_t shape = 0;                ///< equal shapes have equal numbers
  std::array<Id, kMostOperands> in = {};  ///< earlier instructions; 0 beyond the arity

  std::span<const Id> operands() const { return {in.data(), op.arity}; }
  std::span<Id> operands() { return {in.data(), op.arity}; }
  bool operator==(const Instruction&) const = default;
};

/// Holds no pointer, number or length, so a new seed, scalar or size gives the same Program.
struct Program {
  std::vector<Instruction> code;
  std::vector<AxisSet> shape_axes;  ///< for each shape, the axes whose extent is not 1
  std::vector<Id> outputs;
  bool wide = false;           ///< some position does not fit 32 bits
  bool splits_blocks = false;  ///< some draw starts within a generator's block of four

  Id size() const { return static_cast<Id>(code.size()); }
  const Instruction& operator[](Id id) const { return code[id]; }
  AxisSet axes(Id id) const { return shape_axes[code[id].shape]; }
  bool operator==(const Program&) const;
};

struct ProgramHash {
  std::size_t operator()(const Program&) const;
};

struct Bindings {
  std::vector<Shape> shapes;
  /// For each instruction: a Constant's bits, or which of the caller's arrays an Input is.
  std::vector<std::uint64_t> values;
  std::vector<std::uint64_t> table;
};

struct Trace {
  Program program;
  Bindings bindings;

  const Shape& shape(Id id) const { return bindings.shapes[program[id].shape]; }
  std::size_t bytes(Id id) const { return shape(id).size() * size_of(program[id].op.type); }
};

/// Appends instructions, and numbers shapes in order of appearance.
class TraceBuilder {
 public:
  explicit TraceBuilder(std::size_t expected_size);
  Id add(const Operation&, const Shape&, const std::array<Id, kMostOperands>& in = {}, std::uint64_t value = 0);
  Id constant(Number number) { return add({.kind = Kind::Constant, .type = number.type}, {}, {}, number.bits); }

  Trace trace;

 private:
  std::uint32_t number_of(const Shape&);

  std::map<std::array<std::size_t, 4>, std::uint32_t> later_shapes_;
};

/// For each instruction, the last one that reads it: kNone for an output, and itself if none does.
std::vector<Id> last_uses(const Program&);

bool has_draws(const Program&);
bool has_f64(const Program&);

/// Throws Error, naming the instruction, if a trace breaks a rule of the IR.
void verify(const Trace&);
/// One instruction a line.
std::string to_string(const Trace&);

}  // namespace steep::detail
