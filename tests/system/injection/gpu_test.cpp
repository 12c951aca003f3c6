// What only GPUs' drivers and libraries get wrong, shown on any device.
#include "driver.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

#ifdef STEEP_HAVE_CLBLAST
#include <steep/opencl.hpp>
// The header above chooses the version of OpenCL for this one.
#include <clblast.h>
#endif

namespace steep::test {
namespace {

const Scenario kHugeLaunch("huge launch", [] {
  driver::quirks.skips_launches = true;
  const UseEngine jit(Engine::Jit);
  eval(sum(index_f32(0, std::size_t{1} << 38)));
  EXPECT_GE(driver::launched().all_items, std::size_t{1} << 32);
  EXPECT_LT(driver::launched().most_items, std::size_t{1} << 32);
});

TEST(ALaunch, StaysBelowTwoToThe32WorkItems) { run(kHugeLaunch, {{"STEEP_KERNEL_SHAPE", "gpu"}}); }

#ifdef STEEP_HAVE_CLBLAST
const Scenario kSharedMatrix("shared matrix", [] {
  driver::quirks.first_is_gpu = true;
  // CLBlast then treats these matrices as it does large ones.
  ASSERT_EQ(clblast::OverrideParameters(opencl::device(), "GemmRoutine", clblast::Precision::kSingle,
                                        {{"XGEMM_MIN_INDIRECT_SIZE", 1}}),
            clblast::StatusCode::kSuccess);
  // Its tiles divide this size, so it uses the operands in place.
  constexpr std::size_t kOrder = 128;
  const Arrayi32 one = jumbled_array<int>({kOrder, kOrder}), three = jumbled_array<int>({kOrder, kOrder, 1, 3});
  const auto expect_product = [](const Arrayi32& a, const Arrayi32& b, bool transposed) {
    const auto product = [&](const auto& x, const auto& y) { return matmul(transposed ? transpose(x) : x, y); };
    const auto exact = [&] { return cast<float>(product(a, b)); };
    const auto by_clblast = [&] { return product(cast<float>(a), cast<float>(b)) + 0; };
    EXPECT_TRUE(bits_on(Engine::Jit, by_clblast) == bits_on(Engine::Interpreter, exact));
  };
  for (const bool transposed : {false, true}) {
    expect_product(one, three, transposed);
    expect_product(three, one, transposed);
  }
});

TEST(CLBlast, MultipliesALargeBatchByOneSharedMatrix) { run(kSharedMatrix); }
#endif

}  // namespace
}  // namespace steep::test
