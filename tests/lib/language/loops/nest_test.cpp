// The demos' loop nests, at sizes that fill no tile evenly. They also run in the GPU's shape, which stages reads.
#include "demos/coulomb.hpp"
#include "demos/kirchhoff.hpp"
#include "demos/loop_matmul.hpp"
#include "demos/mandelbrot.hpp"
#include "demos/nbody.hpp"
#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

class Nests : public OnJit {};

TEST_F(Nests, AProductMatchesMatmulInOneKernel) {
  for (const auto& [width, terms, height] : {std::array{67, 45, 19}, {130, 32, 33}, {2, 2, 2}}) {
    const Arrayi32 a = jumbled_array<int>({terms, height}), b = jumbled_array<int>({width, terms});
    const std::vector<int> product = demo::loop_product(a, b).to_vector();
    const UseEngine reference(Engine::Interpreter);
    EXPECT_EQ(product, matmul(a, b).to_vector());
    EXPECT_EQ(product, demo::loop_product(a, b).to_vector());
  }
  EXPECT_EQ(stats().launches, 3U);
}

TEST_F(Nests, GiveTheInterpretersBits) {
  expect_same_bits([] { return demo::potential(demo::random_points(300), 21); });
  expect_same_bits([] { return demo::escape_times(37, 50); });
  expect_same_bits([] {
    const Arrayf64 x = jumbled_array<double>(301);
    const auto pull = demo::accelerations<Arrayf64>({x, reverse(x), x * x}, abs(x));
    return dot(pull, pull);
  });
}

TEST_F(Nests, MigrationByForRangeHasTheHostLoopsBits) {
  const Arrayf32 data = demo::echo(70, 33, 30, 10);
  EXPECT_EQ(bits_on(Engine::Jit, [&] { return demo::migrate_in_one_loop(data); }),
            bits_on(Engine::Interpreter, [&] { return demo::migrate(data); }));
}

}  // namespace
}  // namespace steep::test
