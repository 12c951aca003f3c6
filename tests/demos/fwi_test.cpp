// The inversion demo: its waves, its gradient, its optimiser, and what they recover together.
#include "demos/fwi.hpp"

#include <functional>
#include <vector>

#include "demos/fwi_example.hpp"
#include "tests/support/engines.hpp"

namespace steep::test {
namespace {

namespace fwi = demo::fwi;

TEST(Lbfgs, FindsTheBottomOfRosenbrocksValleyAndNeverClimbs) {
  const auto rosenbrock = [](const Arrayf32& p) {
    const Arrayf32 x = p[0], y = p[1];
    return 100 * (y - x * x) * (y - x * x) + (1 - x) * (1 - x);
  };
  std::vector<double> values;
  const auto found = demo::lbfgs::minimise(rosenbrock, make({-1.2F, 1.0F}), 1000,
                                           [&](int, const demo::lbfgs::Iterate& now) { values.push_back(now.value); });
  EXPECT_THAT(found.x.to_vector(), testing::Each(testing::FloatNear(1, 1e-4F)));
  EXPECT_THAT(values, testing::WhenSortedBy(std::greater(), values));
  EXPECT_LT(values.size(), 80);
}

/// Three shots over a fast disc in a slow earth.
class Inversion : public OnJit {
 protected:
  Inversion() { fwi::add_shots(survey, 3, 40); }

  fwi::Survey survey{.dt = 0.004, .samples = 200, .steps_per_sample = 1};
  Arrayf32 first = Arrayf32::full({40, 16}, 2000);
  Mask disc = hypot(index_f32(0, 40) - 20, index_f32(1, 1, 16) - 8) < 4;
  Arrayf32 truth = first + cond(disc, 200.0F, 0.0F);
};

TEST_F(Inversion, EachShotsRecordIsThatOfTheWaveDemo) {
  const demo::Shot shot{.width = 41, .depth = 20, .steps = 200, .spacing = 20, .dt = 0.004, .frequency = 8};
  // The margin makes up for the thinner border, whose echoes would be a few percent of the record.
  constexpr int kMargin = 30;
  Arrayf32 velocity = Arrayf32::full({shot.width + 2 * kMargin, shot.depth + 2 * kMargin}, 1500);
  velocity(Range{}, Range{kMargin + shot.reflector_row()}) = shot.lower_speed;
  const int line = kMargin + shot.line_row();
  survey = {.dt = shot.dt, .samples = 100, .sources = {{3, 3}, {kMargin + shot.source_column(), line}}};
  for (int column = 0; column < shot.width; ++column) survey.receivers.push_back({{kMargin + column, line}, 1});
  const Arrayf32 expected = demo::shoot(shot).slice(Axis::Y, 0, shot.steps, 2);
  EXPECT_LT((norm(fwi::simulate(survey, velocity) - expected) / norm(expected)).read_scalar(), 0.01);
}

TEST_F(Inversion, TheMisfitsGradientAgreesWithDifferences) {
  const UseEngine engine(Engine::Interpreter);
  const Arrayf32 observed = fwi::simulate(survey, truth), bump = 0.5 + index_f32(0, 40) / 40 + 0 * first;
  eval(observed);
  const auto misfit = [&](const Arrayf32& velocity) { return fwi::misfit(fwi::simulate(survey, velocity), observed); };
  const float difference = (misfit(first + bump).read_scalar() - misfit(first - bump).read_scalar()) / 2;
  EXPECT_NEAR(dot_product(gradient(misfit, first).by[0], bump).read_scalar() / difference, 1, 0.002);
}

TEST_F(Inversion, RecoversTheDiscWhateverTheRecordsUnit) {
  const Arrayf32 observed = -1e20F * fwi::simulate(survey, truth);
  std::vector<double> misfits;
  const Arrayf32 found =
      fwi::invert(survey, observed, first, 15, [&](int, double misfit, const Arrayf32&) { misfits.push_back(misfit); });
  EXPECT_LT(misfits.back(), 0.02 * misfits.front());
  EXPECT_LT((norm(found - truth) / norm(first - truth)).read_scalar(), 0.6);
}

}  // namespace
}  // namespace steep::test
