// Checks that a trace follows the rules of the IR. Each primitive's own rule stands with it in the table.
#include <fmt/format.h>

#include <steep/error.hpp>

#include "core/ir/loops.hpp"

namespace steep::detail {
namespace {

class Verifier {
 public:
  /// `owner` is the instruction whose body the trace is, if it is one.
  Verifier(const Trace& trace, const InstructionView* owner) : trace_(trace), program_(trace.program), owner_(owner) {}

  void run() {
    for (id_ = 0; id_ < program_.size(); ++id_) {
      const InstructionView at{trace_, id_};
      check_operands();
      require(visit(at.op(), [&](const auto& primitive) { return primitive.fits(at); }),
              fmt::format("an operand of {} has the wrong type or shape", name_of(at.op())));
      if (at.op().is<prim::Input>()) require(owner_ == nullptr, "an input stands in a body");
      if (at.op().is<prim::Parameter>()) check_parameter(at);
      if (at.op().is<prim::Result>()) check_result(at);
      if (program_[id_].has_body()) Verifier(trace_.body(id_), &at).run();
      if (at.op().is<prim::Loop>()) check_loop(at);
    }
    for (const Id output : program_.outputs)
      require(output < program_.size() && !program_[output].has_body(), "an output is missing");
  }

 private:
  void require(bool holds, std::string_view fault) const {
    if (holds) return;
    const std::string place = owner_ == nullptr ? "" : fmt::format(" in the body of {}", owner_->id);
    throw Error(fmt::format("internal error: at instruction {}{}, {}", id_, place, fault));
  }

  void check_operands() const {
    const Instruction& instruction = program_[id_];
    require(instruction.shape < trace_.bindings.shapes.size(), "the shape is not bound");
    require(trace_.shape(id_).size() != 0, "the result is empty");
    require((program_.kinds >> instruction.op.kind() & 1) != 0, "the program does not list the primitive");
    for (const Id from : program_.operands(id_)) {
      require(from < id_, "an operand comes later");
      require(program_[from].has_body() == instruction.op.is<prim::Result>(), "only a result may follow from a body");
    }
  }

  void check_parameter(const InstructionView& at) const {
    const std::size_t position = at.op().as<prim::Parameter>().position;
    require(owner_ != nullptr && position < owner_->arity(), "the parameter has no operand");
    require(owner_->type(position) == at.type() && owner_->shape(position) == at.shape(),
            "the parameter differs from its operand");
  }

  void check_result(const InstructionView& at) const {
    const Id source = at.operand(0);
    require(id_ < end_of_results(program_, source), "the result does not follow its source");
    const Trace body = trace_.body(source);
    const Id output = output_of_result(program_[source].op, body.program, at.op().as<prim::Result>().index);
    require(body.type(output) == at.type() && body.shape(output) == at.shape(), "the result differs from its output");
  }

  void check_loop(const InstructionView& at) const {
    const auto loop = at.op().as<prim::Loop>();
    const Trace body = trace_.body(id_);
    const std::vector<Id>& outputs = body.program.outputs;
    require(outputs.size() == loop.carries + (loop.has_test() ? 1U : 0U), "the body has too few or too many outputs");
    require(!loop.has_test() || body.type(outputs.back()) == Type::Bool, "the test is not a mask");
    for (std::size_t k = 0; k < loop.carries; ++k) {
      require(body.type(outputs[k]) == at.type(k) && body.shape(outputs[k]) == at.shape(k),
              "a carry's next value differs from its first");
      if (loop.has_test() && !loop.is_replayed())
        require(broadcasts_to(body.shape(outputs.back()), at.shape(k)), "the test is larger than a carry");
    }
    if (loop.is_replayed()) {
      require(loop.has_test() || at.number(at.arity() - 1).has_value(), "the host does not know the passes");
    } else {
      require(!find_obstacle(body.program, loop.carries), "the elements cannot run the loop by themselves");
    }
  }

  const Trace& trace_;
  const Program& program_;
  const InstructionView* owner_;
  Id id_ = 0;
};

}  // namespace

void verify(const Trace& trace) { Verifier(trace, nullptr).run(); }

}  // namespace steep::detail
