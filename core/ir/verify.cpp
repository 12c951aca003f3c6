// Checks that a trace follows the rules of the IR.
#include <fmt/format.h>

#include <algorithm>
#include <steep/error.hpp>

#include "core/ir/program.hpp"

namespace steep::detail {
namespace {

bool broadcasts_to(const Shape& from, const Shape& to) {
  return std::ranges::all_of(kAxes, [&](Axis axis) { return from[axis] == 1 || from[axis] == to[axis]; });
}

class Verifier {
 public:
  explicit Verifier(const Trace& trace) : trace_(trace), program_(trace.program), loop_of_(program_.size(), kNone) {}

  void run() {
    for (id_ = 0; id_ < program_.size(); ++id_) {
      check_operands();
      check_kind();
    }
    require(open_.empty(), "a loop is not closed");
    for (const Id output : program_.outputs) {
      require(output < program_.size() && loop_of_[output] == kNone, "an output is missing or inside a loop");
    }
  }

 private:
  void require(bool holds, std::string_view fault) const {
    if (!holds) throw Error(fmt::format("internal error: at instruction {}, {}", id_, fault));
  }
  const Operation& operand(std::size_t k) const { return program_[program_[id_].in[k]].op; }
  const Shape& operand_shape(std::size_t k) const { return trace_.shape(program_[id_].in[k]); }

  void check_operands() {
    const Instruction& instruction = program_[id_];
    require(instruction.shape < trace_.bindings.shapes.size(), "the shape is not bound");
    require(trace_.shape(id_).size() != 0, "the result is empty");
    for (const Id from : instruction.operands()) {
      require(from < id_, "an operand comes later");
      const bool visible = loop_of_[from] == kNone || std::ranges::count(open_, loop_of_[from]) != 0;
      require(visible != (instruction.op.kind == Kind::Exit), "a value leaves its loop other than by an exit");
    }
    if (instruction.op.kind == Kind::Loop) open_.push_back(id_);
    if (!open_.empty()) loop_of_[id_] = open_.back();
  }

  void check_kind() {
    const Operation& op = program_[id_].op;
    const Shape& shape = trace_.shape(id_);
    if (is_view(op.kind)) require(op.arity > 0 && operand(0).type == op.type, "a view changes the type");
    if (!can_stand_in_loop(op.kind)) require(open_.empty(), "this cannot stand in a loop");
    switch (op.kind) {
      case Kind::Function: {
        const Overload& overload = op.function().on(op.domain);
        require(overload.loop != nullptr && overload.result == op.type && op.arity == op.function().arity,
                "the function has no such overload");
        for (std::size_t k = 0; k < op.arity; ++k) {
          require(operand(k).type == overload.operands[k], "an operand has the wrong type");
          require(broadcasts_to(operand_shape(k), shape), "an operand does not broadcast");
        }
        break;
      }
      case Kind::Reshape:
        require(operand_shape(0).size() == shape.size(), "the size changes");
        break;
      case Kind::Sparse:
        require(operand(0).type == op.type && operand(1).type == Type::I32 && operand(2).type == op.type &&
                    operand(1).kind == Kind::Input && operand(2).kind == Kind::Input,
                "the matrix is not stored, or has the wrong type");
        break;
      case Kind::Reduce:
        require(shape.size() * extent_of(operand_shape(0), op.axes) == operand_shape(0).size(), "the size is wrong");
        break;
      case Kind::Carry:
        require(!open_.empty() && program_[id_].in[0] == open_.back(), "the variable is not in its loop");
        require(operand(1).type == op.type && broadcasts_to(operand_shape(1), shape), "the first value does not fit");
        break;
      case Kind::Next:
        require(operand(0).kind == Kind::Carry && operand(0).type == operand(1).type &&
                    broadcasts_to(operand_shape(1), operand_shape(0)),
                "the next value does not fit");
        break;
      case Kind::While:
        require(!open_.empty() && program_[id_].in[0] == open_.back() && operand(1).type == Type::Bool,
                "the test is not a mask in its loop");
        break;
      case Kind::EndLoop:
        require(!open_.empty() && program_[id_].in[0] == open_.back(), "the loop is not open");
        open_.pop_back();
        break;
      default:
        break;
    }
  }

  const Trace& trace_;
  const Program& program_;
  std::vector<Id> loop_of_, open_;
  Id id_ = 0;
};

}  // namespace

void verify(const Trace& trace) { Verifier(trace).run(); }

}  // namespace steep::detail
