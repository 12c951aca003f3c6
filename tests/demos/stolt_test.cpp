// Stolt's migration against Kirchhoff's, and against a dipping reflector's geometry.
#include "demos/stolt.hpp"

#include "demos/kirchhoff.hpp"
#include "tests/support/engines.hpp"

namespace steep::test {
namespace {

TEST(Stolt, FocusesEachScattererWhereKirchhoffsSumDoes) {
  const UseEngine engine(Engine::Interpreter);
  constexpr std::size_t kSamples = 256, kTraces = 128, kReach = 12;
  const std::vector<std::pair<std::size_t, std::size_t>> scatterers{{60, 30}, {128, 64}, {150, 100}};
  Arrayf32 data = 0;
  for (const auto& [sample, trace] : scatterers) data += demo::echo(kSamples, kTraces, sample, trace);
  eval(data);
  const Arrayf32 image = demo::stolt::migrate(data), summed = demo::migrate(data);
  eval(image, summed);
  for (const auto& scatterer : scatterers) {
    const auto around = [&](const Arrayf32& section) {
      const auto [sample, trace] = scatterer;
      return section.slice(Axis::X, sample - kReach, sample + kReach).slice(Axis::Y, trace - kReach, trace + kReach);
    };
    EXPECT_EQ(argmax(around(image)).read_scalar(), kReach * 2 * kReach + kReach);
    EXPECT_EQ(argmax(around(image)).read_scalar(), argmax(around(summed)).read_scalar());
    // The hyperbola, whose peak is 1, has collapsed.
    EXPECT_GT(max(around(image)).read_scalar(), 4);
  }
}

// A reflector that dips at an angle is recorded at the times z cos(angle). Without the Jacobian, its image would be
// brighter than a flat one's by 1 / cos(angle).
TEST(Stolt, MovesADippingReflectorDownAndKeepsItsBrightness) {
  const UseEngine engine(Engine::Interpreter);
  constexpr std::size_t kSize = 256, kMiddle = kSize / 2;
  const auto middle_trace = [&](float sine, float arrival) {
    const Arrayf32 delay = (index_f32(0, kSize) - arrival - sine * (index_f32(1, 1, kSize) - kMiddle)) / 5;
    const Arrayf32 image = demo::stolt::migrate((1 - 2 * delay * delay) * exp(-delay * delay));
    const Arrayf32 trace = image.slice(Axis::Y, kMiddle, kMiddle + 1);
    return std::pair(argmax(trace).read_scalar(), max(trace).read_scalar());
  };
  // The middle trace hears it at sample 40, and lies 40 / 0.8 above it. Echoes of the survey's edges do not reach
  // there.
  const auto [flat_depth, flat_peak] = middle_trace(0, 50);
  const auto [depth, peak] = middle_trace(0.6F, 40);
  EXPECT_LE(std::abs(depth - flat_depth), 1);
  EXPECT_NEAR(peak / flat_peak, 1, 0.02);
}

TEST(Stolt, HasTheSameBitsOnBothEngines) {
  expect_same_bits([] { return demo::stolt::migrate(demo::echo(64, 16, 32, 8)); });
}

}  // namespace
}  // namespace steep::test
