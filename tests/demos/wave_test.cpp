// The wave demo against the exact solution of the wave equation, and against ray theory.
#include "demos/wave.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <vector>

#include "tests/support/engines.hpp"

namespace steep::test {
namespace {

class Waves : public OnJit {};

/// The field of a Ricker source in an endless plane: the wavelet, convolved with the Green's function.
double exact_wave(const demo::Shot& shot, double distance, double t) {
  constexpr double kStep = 0.002;
  double total = 0;
  for (int k = 0; k < 2000; ++k) {
    const double late = t - shot.delay() - distance / shot.speed * std::cosh((k + 0.5) * kStep);
    const double a = std::pow(std::numbers::pi * shot.frequency * late, 2);
    total += (1 - 2 * a) * std::exp(-a) * kStep;
  }
  return total / (2 * std::numbers::pi);
}

std::vector<float> receiver_trace(const demo::Shot& shot, const Arrayf32& record, int cells_from_source) {
  return record(shot.source_column() + cells_from_source, Range{}).to_vector();
}

TEST_F(Waves, InOneLayerTheRecordIsTheExactSolutionAndTheBorderGivesNoEcho) {
  // An echo from the grid's nearest edge would be back after 0.9 s.
  const demo::Shot shot{.width = 101, .depth = 40, .steps = 1200, .lower_speed = 1500};
  const Arrayf32 record = demo::shoot(shot);
  for (const int cells : {-40, 10, 25}) {
    const std::vector<float> trace = receiver_trace(shot, record, cells);
    const double distance = std::abs(cells) * shot.spacing;
    const auto peak = std::ranges::max_element(trace);
    const double arrival = static_cast<double>(peak - trace.begin()) * shot.dt - shot.delay();
    EXPECT_NEAR(arrival, distance / shot.speed, 0.15 / shot.frequency);
    double worst = 0;
    for (std::size_t k = 0; k < trace.size(); ++k)
      worst = std::max(worst, std::abs(trace[k] - exact_wave(shot, distance, static_cast<double>(k) * shot.dt)));
    EXPECT_LT(worst, 0.03 * *peak) << cells << " cells from the source";
  }
}

TEST_F(Waves, TheEchoComesFromTheSourcesMirrorImageWithTheReflectionCoefficient) {
  const demo::Shot shot{.width = 101, .depth = 40, .steps = 400};
  const std::vector<float> trace = receiver_trace(shot, demo::shoot(shot), 0);
  // The interface lies between two rows.
  const double distance = 2 * (shot.reflector_row() - 0.5 - shot.line_row()) * shot.spacing;
  const double coefficient = (shot.lower_speed - shot.speed) / (shot.lower_speed + shot.speed);
  const auto peak = std::max_element(trace.begin() + 220, trace.end());
  const double arrival = static_cast<double>(peak - trace.begin()) * shot.dt;
  EXPECT_NEAR(arrival - shot.delay(), distance / shot.speed, 0.15 / shot.frequency);
  EXPECT_NEAR(*peak / exact_wave(shot, distance, arrival), coefficient, 0.2 * coefficient);
}

TEST_F(Waves, TheLimitOnTheStepIsWhereTheSchemeBlowsUp) {
  const auto peak_at = [](double share_of_limit) {
    demo::Shot shot{.width = 101, .depth = 40, .steps = 300, .lower_speed = 1500};
    shot.dt = share_of_limit * demo::stable_courant_number() * shot.spacing / shot.speed;
    return max(abs(demo::shoot(shot))).read_scalar();
  };
  EXPECT_LT(peak_at(0.999), 1);
  EXPECT_GT(peak_at(1.01), 1000);
}

TEST_F(Waves, TheRecordHasTheInterpretersBits) {
  expect_same_bits([] { return demo::shoot({.width = 101, .depth = 40, .steps = 30}); });
}

}  // namespace
}  // namespace steep::test
