// The kernel IR and its printer are pure functions, so these tests need no device.
#include "jit/kernel/code.hpp"

#include <gmock/gmock.h>

#include <array>
#include <limits>

#include "jit/kernel/contract.hpp"
#include "jit/kernel/look_ahead.hpp"
#include "jit/kernel/print.hpp"
#include "jit/kernel/unused.hpp"

namespace steep::detail::jit {
namespace {

class KernelCode : public testing::Test {
 protected:
  static std::string text(const Value& value, bool gpu = true) { return print_value(value, {.gpu = gpu}); }

  Code code{{.gpu = true}, Type::I32};
  Value a = named("a", {Type::I32}), b = named("b", {Type::I32}), c = named("c", {Type::I32});
  Value x = named("x", {Type::F32}), y = named("y", {Type::F32});
  Value out = named("out", {Type::I32, 1, Space::Global});
};

TEST_F(KernelCode, MergesEqualValues) {
  const Value first = code.let(a * b + 1);
  EXPECT_TRUE(same(first, code.let(a * b + 1)));
  EXPECT_FALSE(same(first, code.let(a * b + 2)));
  EXPECT_EQ(print_body(code), "  int v0 = a * b + 1;\n  int v1 = a * b + 2;\n");
}

TEST_F(KernelCode, KeepsApartTwoNamesWithTheSameText) {
  const Value other = named("a", {Type::I32});
  EXPECT_FALSE(same(code.let(a + b), code.let(other + b)));
}

TEST_F(KernelCode, DoesNotReuseAValueWhoseBlockHasClosed) {
  {
    const Scope branch(code, If{a});
    code.keep_within();
    EXPECT_TRUE(code.let(a + b).in_scope());
  }
  EXPECT_EQ(text(code.let(a + b)), "v1");
}

TEST_F(KernelCode, FoldsIntegers) {
  EXPECT_EQ(text(a + 0), "a");
  EXPECT_EQ(text(1 * a / 1), "a");
  EXPECT_EQ(text(0 * a + b), "b");
  EXPECT_EQ(text(Value(6) * 7 - 50), "-8");
  EXPECT_EQ(text(choose(Value(1) > 1, a, b)), "b");
  EXPECT_EQ(text(Value(1) == 1 && a < b), "a < b");
  EXPECT_EQ(text(a + literal(Type::I64, 0)), "(long)a");
  EXPECT_EQ(text(Value(0) - -2), "2");
  EXPECT_EQ(text(Value(-7) / 2 < -2), "1");
  EXPECT_EQ(text(maximum(Value(-3), -1)), "-1");
  EXPECT_EQ(text(minimum(a + b, a + b)), "a + b");
}

TEST_F(KernelCode, FoldsNothingThatWouldChangeAResult) {
  EXPECT_EQ(text(x + 0), "x + 0");
  EXPECT_EQ(text(0 * x), "0 * x");
  EXPECT_EQ(text(0 - a), "0 - a");
  EXPECT_EQ(text(Value(1) / 0), "1 / 0");
  EXPECT_EQ(text(1 && a), "1 && a");
  EXPECT_EQ(text(Value(-1) < literal(Type::U32, 1)), "-1 < 1U");
  EXPECT_EQ(text(minimum(Value(-1), literal(Type::U32, 1))), "min((uint)-1, 1U)");
}

TEST_F(KernelCode, HoistsAValueToTheOutermostBlockThatHasItsOperands) {
  {
    const Value row = code.counter("row", Type::I32);
    const Scope rows(code, For{row, 0, row < a, row + 1});
    const Value k = code.counter("k", Type::I32);
    const Scope columns(code, For{k, 0, k < b, k + 4, unroll_by(2)});
    const Value start = code.let(row * code.let(b * c));
    code.store(out, start + k, code.read(a + c));
  }
  EXPECT_EQ(print_body(code), R"cl(  int v0 = b * c;
  for (int row = 0; row < a; ++row) {
    int v1 = row * v0;
    _Pragma("unroll 2") for (int k = 0; k < b; k += 4) {
      int v2 = a + c;
      out[v1 + k] = v2;
    }
  }
)cl");
}

TEST_F(KernelCode, HoistsFromAnElseToBeforeItsIf) {
  {
    const Scope branch(code, If{a < b});
    code.store(out, 0, a);
  }
  {
    const Scope other(code, Else{});
    code.store(out, 0, code.let(a - b));
  }
  EXPECT_EQ(print_body(code), R"cl(  int v0 = a - b;
  if (a < b) {
    out[0] = a;
  } else {
    out[0] = v0;
  }
)cl");
}

TEST_F(KernelCode, RemovesDefinitionsThatNothingNeeds) {
  code.let(code.let(a * b) + c);
  const Value limit = code.let(a + c);
  const Value left = code.variable("left", {Type::I32}, code.let(b + c));
  {
    const Scope loop(code, While{left > 0});
    code.read(left);
    code.break_if(left == limit);
    code.assign(left, left - 1);
  }
  remove_unused_code(code);
  EXPECT_EQ(print_body(code), R"cl(  int v2 = a + c;
  int v3 = b + c;
  int left = v3;
  while (left > 0) {
    if (left == v2) break;
    left -= 1;
  }
)cl");
}

TEST_F(KernelCode, KeepsOnlyTheBranchThatAKnownTestTakes) {
  for (const int test : {0, 1}) {
    {
      const Scope branch(code, If{test});
      code.store(out, test, code.let(a + test + b));
    }
    const Scope other(code, Else{});
  }
  remove_unused_code(code);
  EXPECT_EQ(print_body(code), "  int v1 = a + 1 + b;\n  {\n    out[1] = v1;\n  }\n");
}

TEST_F(KernelCode, LooksAheadThroughArithmeticButNotThroughWhatMayChange) {
  const Value total = code.variable("total", {Type::I32}, 0), k = code.counter("k", Type::I32);
  const Scope passes(code, For{k, 0, k < a, k + 1});
  const For* const loop = counted_loop(*code.current());
  ASSERT_NE(loop, nullptr);
  const Value sum = code.read(k * b) + c;
  ASSERT_TRUE(can_look_ahead(code, *loop, sum));
  EXPECT_EQ(text(code.definition_of(in_pass(code, *loop, sum, k + 2).operands()[0])), "(k + 2) * b");
  EXPECT_FALSE(can_look_ahead(code, *loop, k + code.read(total)));
  EXPECT_FALSE(can_look_ahead(code, *loop, k + code.read(load(out, k))));

  const Value even = code.counter("even", Type::I32);
  const Scope by_twos(code, For{even, 0, even < a, even + 2});
  EXPECT_EQ(counted_loop(*code.current()), nullptr);
}

TEST_F(KernelCode, ContractsOnlyAFastProduct) {
  const Function &multiply = find_function("multiply"), &subtract = find_function("subtract");
  const Value fast = apply_contracted(code, multiply, Type::F32, std::array{x, y});
  const Value exact = code.apply(multiply, Type::F32, std::array{x, y});
  const auto minus_x = [&](const Value& product) {
    return text(code.definition_of(apply_contracted(code, subtract, Type::F32, std::array{product, x})));
  };
  EXPECT_EQ(minus_x(fast), "fma(x, y, v2)");
  EXPECT_EQ(minus_x(exact), "v1 - x");
  EXPECT_THAT(print_body(code), testing::HasSubstr("float v2 = -x;"));
}

TEST_F(KernelCode, PrintsOnlyTheParenthesesThatAReaderNeeds) {
  EXPECT_EQ(text(a - b * c), "a - b * c");
  EXPECT_EQ(text((a - b) * c), "(a - b) * c");
  EXPECT_EQ(text(a - b - c), "a - b - c");
  EXPECT_EQ(text(a - (b - c)), "a - (b - c)");
  EXPECT_EQ(text((a & (b - 1)) == 0), "(a & (b - 1)) == 0");
  EXPECT_EQ(text(cast(a + b, Type::U64) * c), "(ulong)(a + b) * c");
  EXPECT_EQ(text(apply_function(find_function("negate"), Type::F32, std::array{literal(-1.0F)})), "-(-1.0f)");
}

TEST_F(KernelCode, PrintsLiteralsOfTheirOwnType) {
  EXPECT_EQ(text(literal(Type::U64, 3)), "3UL");
  EXPECT_EQ(text(literal(true)), "-1");
  EXPECT_EQ(text(literal(Type::F32, -0.0)), "-0.0f");
  EXPECT_EQ(text(literal(0.1)), "0.1");
  EXPECT_EQ(text(literal(std::numeric_limits<std::int64_t>::min())), "LONG_MIN");
  EXPECT_EQ(text(literal(-std::numeric_limits<double>::infinity())), "-(double)INFINITY");
}

TEST_F(KernelCode, MakesEachMaskOfIntsThatAreZeroOrMinusOne) {
  const Value floats = named("f", {Type::F32, 4}), doubles = named("d", {Type::F64, 4});
  EXPECT_EQ(text(to_mask(x < y)), "-(x < y)");
  EXPECT_EQ(text(to_mask(floats < x)), "f < x");
  EXPECT_EQ(text(to_mask(doubles < x)), "convert_int4(d < x)");
}

TEST_F(KernelCode, ConvertsBetweenStoredAndComputedTypesOnlyInGlobalMemory) {
  const Value flags = named("flags", {Type::Bool, 1, Space::Global});
  code.store(code.array("own", {Type::Bool}, 2), 1, load(flags, a));
  code.store(flags, {a, Index::Pattern::Aligned}, {4, b}, literal(true));
  EXPECT_EQ(print_body(code), R"cl(  int own[2];
  own[1] = -(flags[a] != 0);
  steep_store_aligned_uchar4(flags + a, b, convert_uchar4((int4)-1 & 1));
)cl");
}

TEST_F(KernelCode, ChoosesTheLoadThatSuitsTheDevice) {
  const Value ramp = load(out, {a, Index::Pattern::Aligned}, {4}, true);
  EXPECT_EQ(text(ramp, true), "steep_load_aligned_int4(out + a, 4)");
  EXPECT_EQ(text(ramp, false), "steep_load_ahead_int4(out + a, 4)");
}

TEST_F(KernelCode, CallsSteepsOwnFunctionOnAllLanes) {
  const Value sine = apply_function(find_function("sin"), Type::F32, std::array{named("f", {Type::F32, 2})});
  EXPECT_EQ(text(sine), "steep_sin_float2(f)");
}

TEST_F(KernelCode, PrintsAWholeKernel) {
  code.store(out, global_id(), a);
  EXPECT_EQ(print_kernel("fill", std::array{Parameter{out, Parameter::Use::Written}, Parameter{a}}, code),
            R"cl(struct __attribute__((aligned(8))) fill_numbers {
  int a;
};

__kernel void fill(
    __global int* restrict out,
    struct fill_numbers given) {
  int a = given.a;
  out[get_global_id(0)] = a;
}

)cl");
}

}  // namespace
}  // namespace steep::detail::jit
