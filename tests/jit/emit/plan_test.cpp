// Planning and emission are pure functions, so these tests need no device.
#include "jit/emit/plan.hpp"

#include "core/passes/passes.hpp"
#include "demos/loop_matmul.hpp"
#include "jit/plan/split.hpp"
#include "lib/trace/linearize.hpp"
#include "tests/support/engines.hpp"

namespace steep::test {
namespace {

using namespace detail;
using testing::HasSubstr;
using testing::Not;

template <class... T>
Trace trace_of(const Array<T>&... arrays) {
  const Trace lowered = passes::lower(linearize(std::array{&arrays.handle().node()...}, Purpose::Explain).trace);
  return passes::prepare_for_jit(passes::with_rolled_loops(lowered).value_or(lowered));
}

jit::Plan plan_of(const Trace& trace, bool gpu = true) {
  verify(trace);
  const std::optional<jit::Survey> survey = jit::Survey::of(trace.program);
  return survey ? jit::make_plan(*survey, {}, {gpu}) : jit::Plan{};
}

Arrayf32 data(Shape shape) { return make(shape, std::vector<float>(shape.size())); }

TEST(Planning, GivesAGpuShortVectorsAndACpuLongOnes) {
  const Trace trace = trace_of(exp(data(100)));
  EXPECT_THAT(plan_of(trace, true).source(), testing::AllOf(HasSubstr("steep_exp_float4("), Not(HasSubstr("float16"))));
  EXPECT_THAT(plan_of(trace, false).source(), HasSubstr("steep_exp_float16("));
}

TEST(Planning, EmitsAScanOnlyInTheWayThatItsLengthTakes) {
  const jit::Target nvidia{.gpu = true, .has_device_fence = true, .nvidia_capability = 90};
  const auto plan_for = [&](std::size_t length) {
    const Trace trace = trace_of(cumsum(exp(data(length))));
    const std::optional<jit::Survey> survey = jit::Survey::of(trace.program);
    return survey ? jit::make_plan(*survey, jit::choose_ways(*survey, trace, nvidia), nvidia) : jit::Plan{};
  };
  EXPECT_THAT(plan_for(1024).source(), testing::AllOf(HasSubstr("steep_exp_"), Not(HasSubstr("scan_tile"))));
  const jit::Plan in_tiles = plan_for(1025);
  EXPECT_EQ(in_tiles.kernels.size(), 1U);
  EXPECT_THAT(in_tiles.source(), HasSubstr("scan_tile"));
}

TEST(Planning, LetsOnlyACpuDrawAheadAndWritePastItsCache) {
  RNGf32 rng;
  const Trace draw = trace_of(rng_normal_make(rng, 100)), map = trace_of(data(100) + 1);
  EXPECT_THAT(plan_of(draw, false).source(), HasSubstr("steep_normals_of_two_float"));
  EXPECT_THAT(plan_of(draw, true).source(), Not(HasSubstr("steep_normals_of_two_float")));
  EXPECT_THAT(plan_of(map, false).source(), HasSubstr("steep_store_past_cache_float"));
  EXPECT_THAT(plan_of(map, true).source(), Not(HasSubstr("steep_store_past_cache_float")));
}

TEST(Planning, PutsNoDoubleInAnF32Kernel) {
  RNGf32 rng;
  const Arrayf32 x = rng_normal_make(rng, 100) * rng_uniform_make(rng, 100);
  for (const bool gpu : {false, true}) {
    EXPECT_THAT(plan_of(trace_of(variance(0.5 * normal_icdf(erfc(x)) + exp(log(x)))), gpu).source(),
                Not(HasSubstr("double")));
  }
}

TEST(Planning, KeepsNumbersAndSizesOutOfTheProgram) {
  EXPECT_EQ(trace_of(sum(data(10) * 2)).program, trace_of(sum(data(99'999) * -7.5)).program);
  EXPECT_NE(trace_of(sum(data(10) * 2)).program, trace_of(sum(data(10) + 2)).program);
}

TEST(Planning, FusesStoresAccumulatorsAndWhatFollowsThem) {
  const Arrayf32 a = data(1000), b = a * a;
  const jit::Plan plan = plan_of(trace_of(b, sum(b) / max(a)));
  ASSERT_EQ(plan.steps.size(), 1U);
  EXPECT_EQ(plan.steps[0].segment_bytes, 2 * sizeof(float));
}

TEST(Planning, SubtractsAProductFromASliceInTheProductsKernel) {
  const Arrayf32 corner = data({300, 300}).slice(Axis::X, 100, 300).slice(Axis::Y, 100, 300);
  EXPECT_EQ(plan_of(trace_of(corner - matmul(data({100, 200}), data({200, 100})))).steps.size(), 1U);
}

TEST(Planning, ReadsSlicesOfAStoredValueInPlace) {
  const auto of_slices = [](const Arrayf32& a) { return matmul(a.slice(Axis::X, 0, 300), a.slice(Axis::Y, 100, 400)); };
  const Arrayf32 product = of_slices(exp(data({400, 400})) * data({400, 400}));
  EXPECT_EQ(plan_of(trace_of(product)).steps.size(), 2U);
}

TEST(Planning, LoadsGatheredRowsAsVectors) {
  const Arrayf32 rows = gather2_floor(data({200, 50}), index_i32(0, 200), Arrayi32(data({1, 70})));
  EXPECT_THAT(plan_of(trace_of(rows), false).source(), Not(HasSubstr("steep_gather_scattered_float16(")));
}

TEST(Planning, OnAGpuStagesTheReadsThatAGroupShares) {
  const Trace product = trace_of(demo::loop_product(data({50, 40}), data({60, 50})));
  const auto tiles = [](const std::string& source) {
    return std::pair(source.find("__local float tile0[") != std::string::npos,
                     source.find("__local float tile1[") != std::string::npos);
  };
  EXPECT_EQ(tiles(plan_of(product).source()), std::pair(true, true));
  const std::string on_cpu = plan_of(product, false).source();
  EXPECT_EQ(tiles(on_cpu), std::pair(false, false));
  EXPECT_THAT(on_cpu,
              testing::AllOf(testing::HasSubstr("steep_load_float16"), testing::Not(testing::HasSubstr("gather"))));
}

TEST(Planning, StoresACostlyValueThatIsBroadcast) {
  const Arrayf32 matrix = data({100, 100}), vector = data(100);
  EXPECT_EQ(plan_of(trace_of(matmul(matrix, 2 * vector))).steps.size(), 1U);
  EXPECT_EQ(plan_of(trace_of(matmul(matrix, erf(vector)))).steps.size(), 2U);
}

TEST(Planning, UsesWideIndicesOnlyForHugeArrays) {
  EXPECT_THAT(plan_of(trace_of(sum(ones_f32(1 << 30)))).source(), HasSubstr(" int task = "));
  EXPECT_THAT(plan_of(trace_of(sum(ones_f32(std::size_t{1} << 33)))).source(), HasSubstr(" long task = "));
}

TEST(Planning, CutsATraceWithNoPeriodIntoBoundedPieces) {
  Arrayf32 x = data(10);
  for (unsigned k = 0; k < 10'000; ++k) x = std::popcount(k) % 2 == 0 ? abs(x) : -x;
  const jit::Pieces pieces = jit::split(trace_of(x));
  EXPECT_GT(pieces.list.size(), 10U);
  for (const jit::Piece& piece : pieces.list) {
    verify(piece.trace);
    EXPECT_LE(piece.trace.program.size(), jit::kPieceWeight);
  }
}

TEST(Planning, LeavesAShortPolynomialUnrolled) {
  const Arrayf32 x = data(10);
  Arrayf32 p = 1;
  for (int k = 0; k < 10; ++k) p = p * x + k;
  EXPECT_THAT(plan_of(trace_of(p)).source(), Not(HasSubstr("pass0")));
}

TEST(Verifier, RefusesAnOperandOfTheWrongTypeOrFromLater) {
  Trace trace = trace_of(data(10) + 1);
  trace.program.code[0].op.type = Type::I32;
  expect_error<Error>([&] { verify(trace); }, "wrong type");
  trace = trace_of(data(10) + 1);
  trace.program.all_operands.back() = trace.program.size();
  expect_error<Error>([&] { verify(trace); }, "comes later");
}

}  // namespace
}  // namespace steep::test
