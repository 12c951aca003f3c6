// What each pass makes of a small trace, and what verify refuses.
#include "core/passes/passes.hpp"

#include <gmock/gmock.h>

#include <steep/error.hpp>

#include "core/ir/rewriter.hpp"

namespace steep::detail::passes {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Passes : public testing::Test {
 protected:
  Trace with_outputs(std::vector<Id> outputs) {
    out.trace.program.outputs = std::move(outputs);
    return out.trace;
  }

  Trace after(Pass& pass, std::vector<Id> outputs) {
    Trace trace = applied(pass, with_outputs(std::move(outputs)));
    verify(trace);
    return trace;
  }

  /// Of the instructions that do work, outside any body.
  static std::vector<std::string_view> names_in(const Program& program) {
    std::vector<std::string_view> names;
    for (const Instruction& instruction : program.code) {
      const Operation& op = instruction.op;
      if (op.role() != Role::Given && !op.is<prim::Constant>()) names.push_back(name_of(op));
    }
    return names;
  }

  Id sorted(Id array) { return out.add({prim::Sort{false}, Type::F32}, out.shape(array), {array}); }

  TraceBuilder out;
  const Id a = out.input(Type::F32, {8, 8}, 0), b = out.input(Type::F32, {8, 8}, 1);
  const Id nine = out.constant(std::int64_t{9});
};

TEST_F(Passes, PruneDropsUnusedWorkAndUnusedCarries) {
  out.call(fn::sqrt, {a});
  LoopBuilder loop(out, nine);
  const Id x = loop.carry(a), y = loop.carry(b);
  loop.set_next(x, loop.body.call(fn::log, {x}));
  loop.set_next(y, loop.body.call(fn::add, {x, y}));
  const Program program = after(prune, {loop.finish()[0]}).program;
  EXPECT_THAT(names_in(program), ElementsAre("loop", "result"));
  EXPECT_THAT(names_in(program.bodies.at(0)), ElementsAre("log"));
}

TEST_F(Passes, HoistMovesInvariantWorkBeforeTheLoop) {
  LoopBuilder loop(out, nine);
  const Id x = loop.carry(a);
  loop.set_next(x, loop.body.call(fn::add, {x, loop.body.call(fn::log, {loop.capture(b)})}));
  const Program program = after(hoist, loop.finish()).program;
  EXPECT_THAT(names_in(program), ElementsAre("log", "loop", "result"));
  EXPECT_THAT(names_in(program.bodies.at(0)), ElementsAre("add"));
}

TEST_F(Passes, SinkMovesAViewIntoAReplayedLoopButNotCostlyWork) {
  const Id view = out.swap_axes(b, Axis::X, Axis::Y), costly = out.call(fn::log, {b});
  LoopBuilder loop(out, nine);
  const Id x = loop.carry(a), turned = loop.body.swap_axes(x, Axis::X, Axis::Y);
  loop.set_next(x, loop.body.call(fn::fma, {turned, loop.capture(view), loop.capture(costly)}));
  const Program program = after(sink, loop.finish()).program;
  EXPECT_THAT(names_in(program), ElementsAre("log", "loop", "result"));
  EXPECT_THAT(names_in(program.bodies.at(0)), ElementsAre("swap_axes", "swap_axes", "fma"));
}

TEST_F(Passes, SimplifyMergesEqualWork) {
  const Id first = sorted(out.reshape(a, 64)), second = sorted(out.reshape(a, 64)), other = sorted(out.reshape(b, 64));
  const Program program = after(simplify, {out.call(fn::fma, {first, second, other})}).program;
  EXPECT_THAT(names_in(program), ElementsAre("reshape", "sort", "reshape", "sort", "fma"));
}

TEST_F(Passes, SimplifyComposesViews) {
  const Id back = out.swap_axes(out.swap_axes(a, Axis::X, Axis::Y), Axis::X, Axis::Y);
  const Id flat = out.reshape(out.reshape(back, {4, 16}), 64);
  EXPECT_THAT(names_in(after(simplify, {flat}).program), ElementsAre("reshape"));
}

TEST_F(Passes, SimplifyGivesOneProgramWhetherNumbersAreEqualOrNot) {
  const auto program_for = [&](float second) {
    TraceBuilder own = out;
    for (const float number : {2.0F, second})
      own.trace.program.outputs.push_back(own.call(fn::log, {own.call(fn::add, {a, own.constant(number)})}));
    return applied(simplify, own.trace).program;
  };
  EXPECT_TRUE(program_for(2) == program_for(3));
}

TEST_F(Passes, SeparateOutputsCopiesInputsAndRepeatedOutputs) {
  const Id root = out.call(fn::sqrt, {a});
  const Program program = after(separate_outputs, {a, root, root}).program;
  EXPECT_THAT(names_in(program), ElementsAre("sqrt", "copy", "copy"));
  EXPECT_THAT(program.outputs, ElementsAre(root + 1, root, root + 2));
}

TEST_F(Passes, LowerWritesMakesABoxAnUpdateAndOtherPositionsAScatter) {
  const Id base = out.input(Type::F32, 10, 2), values = out.input(Type::F32, 5, 3);
  const auto written = [&](std::int64_t stride) {
    const Id flat = out.affine(Type::I32, {1, {{stride, 5}}});
    return out.add({prim::Write{true}, Type::F32}, 10, {base, flat, values, values, out.constant(false)});
  };
  const Trace box = applied(prune, after(lower_writes, {written(1)}));
  EXPECT_THAT(names_in(box.program), ElementsAre("update"));
  const Trace strided = applied(prune, after(lower_writes, {written(2)}));
  EXPECT_THAT(names_in(strided.program), testing::Contains("scatter"));
}

TEST_F(Passes, VerifyNamesAnInstructionWhoseOperandDoesNotFit) {
  const Id wrong = out.add({prim::Reshape{}, Type::F32}, 63, {a});
  EXPECT_THAT([&] { verify(with_outputs({wrong})); },
              ThrowsMessage<Error>(HasSubstr("instruction 3, an operand of reshape has the wrong type or shape")));
}

TEST_F(Passes, VerifyRefusesACarryThatChangesItsType) {
  LoopBuilder loop(out, nine);
  const Id x = loop.carry(a);
  loop.set_next(x, loop.body.convert(x, Type::F64));
  const Trace trace = with_outputs(loop.finish());
  EXPECT_THAT([&] { verify(trace); }, ThrowsMessage<Error>(HasSubstr("a carry's next value differs from its first")));
}

}  // namespace
}  // namespace steep::detail::passes
