// The prelude leaves a helper's text to the driver's preprocessor, and only defines its words.
#include "jit/source/prelude.hpp"

#include "jit/source/embedded.hpp"
#include "tests/support/engines.hpp"

namespace steep::test {
namespace {

using detail::jit::with_prelude;
using testing::HasSubstr;
using testing::Not;

constexpr detail::jit::Dialect kPlainGpu{detail::Type::I32, true}, kAmpereGpu{detail::Type::I32, true, 80};

TEST(Prelude, AConditionOfTwoPartsHoldsInAHelper) {
  // This helper is plain OpenCL, which every device can run, but it exists only under `#if NVIDIA && BITS == 32`.
  const std::string kernel =
      "__kernel void k(__global uint* out) { *out = steep_greatest_uint4((uint4)(3, 9, 4, 1)); }";
  Array<std::uint32_t> out = Array<std::uint32_t>::zeros(1);
  CL(with_prelude(kernel, kAmpereGpu)) << out;
  EXPECT_EQ(out.read_scalar(), 9U);
  EXPECT_THROW(CL(with_prelude(kernel, kPlainGpu)) << out, Error);
}

TEST(Prelude, KeepsAFilesTextAndDefinesOnlyTheWordsThatItUses) {
  const std::string text(detail::jit::embedded_file("opaque.cl").value_or("missing"));
  EXPECT_THAT(
      with_prelude("steep_opaque_float", kPlainGpu),
      HasSubstr("float\n#define F float\n#define FN(name) steep_##name##_float\n" + text + "#undef F\n#undef FN\n"));
}

TEST(Prelude, PutsEachInstanceOnceAndAfterThoseThatItNames) {
  const std::string source = with_prelude("steep_wrap_float4 steep_any_int4 steep_wrap_float4", kPlainGpu);
  const std::string_view any = "// any.cl for int4", wrap = "// wrap.cl for float4";
  ASSERT_THAT(source, HasSubstr(wrap));
  EXPECT_LT(source.find(any), source.find(wrap));
  EXPECT_EQ(source.find(any), source.rfind(any));
  EXPECT_EQ(source.find(wrap), source.rfind(wrap));
}

TEST(Prelude, IncludesRandom123BeforeItDefinesAWord) {
  const std::string source = with_prelude("steep_threefry_uint4", kPlainGpu);
  EXPECT_LT(source.find("#include <Random123/threefry.h>"), source.find("#define F "));
}

TEST(Prelude, TurnsContractionOffFirstAndAsksForDoublesOnlyWhereTheyAreUsed) {
  const std::string singles = with_prelude("steep_normals_float4 steep_normal_icdf_float4", kAmpereGpu);
  EXPECT_THAT(singles, testing::StartsWith("#pragma OPENCL FP_CONTRACT OFF\n"));
  EXPECT_THAT(singles, testing::AllOf(Not(HasSubstr("double")), Not(HasSubstr("cl_khr_fp64"))));
  EXPECT_THAT(with_prelude("steep_exp_double4", kAmpereGpu), HasSubstr("cl_khr_fp64"));
}

}  // namespace
}  // namespace steep::test
