// The LIBOR demo against its published value, and against a price from NumPy.
#include "demos/libor.hpp"

#include "demos/finance.hpp"
#include "tests/support/engines.hpp"

namespace steep::test {
namespace {

class Libor : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(Libor);

TEST_P(Libor, EqualDrawsGiveThePublishedValue) {
  EXPECT_NEAR(demo::libor::price(demo::libor::CheckDraws<float>{.paths = 19}).read_scalar(), 224.323, 1e-3);
  EXPECT_NEAR(demo::libor::price(demo::libor::CheckDraws<double>{}).read_scalar(), 224.3233120436, 1e-9);
}

using LiborOnJit = OnJit;

TEST_F(LiborOnJit, RandomPathsMeetThePrice) {
  const demo::Estimate found = demo::estimate(demo::libor::values(demo::PhiloxNormals<float>(1 << 14, 0)));
  EXPECT_NEAR(found.value, 47.635, 4 * found.error);
  EXPECT_LT(found.error, 0.6);
}

TEST_F(LiborOnJit, EachPathHasTheInterpretersBits) {
  expect_same_bits([] { return demo::libor::values(demo::PhiloxNormals<float>(101, 1)); });
}

}  // namespace
}  // namespace steep::test
