// The LIBOR demo against its published value, and against a price from NumPy.
#include "demos/libor.hpp"

#include <vector>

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

TEST_P(Libor, EqualDrawsGiveTheGreeksOfComplexSteps) {
  const auto [value, by] = demo::libor::greeks(demo::libor::CheckDraws<double>{.paths = 3});
  eval(value, by[0], by[1]);
  const std::vector<double> deltas = by[0].to_vector(), vegas = by[1].to_vector();
  ASSERT_EQ(deltas.size(), 80);
  ASSERT_EQ(vegas.size(), 80);
  EXPECT_THAT(
      (std::vector{value.read_scalar(), deltas[0], deltas[40], deltas[79], vegas[0], vegas[40], vegas[78]}),
      testing::Pointwise(testing::DoubleNear(1e-9), {224.3233120436, -55.3884721095, 338.1069873374, 21.3481430192,
                                                     -12.4196789337, 30.5238204786, 0.1594327393}));
  // No rate is ever 80 periods from its expiry.
  EXPECT_EQ(vegas[79], 0);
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
