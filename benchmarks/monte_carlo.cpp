// The demos' Monte Carlo programs, beside hand-written kernels.
#include <cmath>
#include <numeric>

#include "checks/workloads.hpp"
#include "demos/exotics.hpp"
#include "demos/option.hpp"
#include "demos/pi.hpp"
#include "demos/risk.hpp"
#include "hand.hpp"

namespace bench {

void monte_carlo(Harness& harness, Hand& hand) {
  using namespace steep;
  const std::size_t groups = harness.gpu ? 4096 : 64, local = harness.gpu ? 256 : 1;
  const cl::Buffer partials = hand.buffer(groups);
  const auto by_hand = [&](const std::function<void()>& launch, double scale) {
    return estimating("hand-written", [=, &hand] {
      launch();
      const std::vector<float> sums = hand.read(partials, groups);
      return scale * std::accumulate(sums.begin(), sums.end(), 0.0);
    });
  };

  if (harness.wants("pi")) {
    const cl_uint points = 1U << (harness.gpu ? 30 : 24), seed = 271828;
    harness.compare("pi", checks::pi(points),
                    {estimating("steep", [=] { return demo::estimate_pi(points, seed).read_scalar(); }),
                     by_hand(hand.launcher("pi", groups * local, local, partials, points, seed), 4.0 / points)});
  }
  if (harness.wants("option")) {
    const cl_uint paths = 1U << (harness.gpu ? 24 : 18);
    const float drift = std::log(60.0f) + (0.08f - 0.045f) * 0.25f, vol = 0.3f * std::sqrt(0.0025f);
    const auto price = [=](Math math) {
      const UseMath mode(math);
      return demo::price({}, paths, 100, 0).read_scalar();
    };
    harness.compare("option", checks::option(paths),
                    {estimating("steep", [=] { return price(Math::Exact); }),
                     estimating("steep, Math::Fast", [=] { return price(Math::Fast); }),
                     by_hand(hand.launcher("option", groups * local, local, partials, paths, 0U, drift, vol),
                             0.5 * std::exp(-0.02) / paths)});
  }

  using Normals = demo::PhiloxNormals<float>;
  if (harness.wants("heston")) {
    const cl_uint paths = 1U << (harness.gpu ? 24 : 16);
    const auto price = [=](Math math) {
      const UseMath mode(math);
      return mean(demo::heston(Normals(paths, 0))).read_scalar();
    };
    harness.compare(
        "heston", checks::heston(paths),
        {estimating("steep", [=] { return price(Math::Exact); }),
         estimating("steep, Math::Fast", [=] { return price(Math::Fast); }),
         by_hand(hand.launcher("heston", groups * local, local, partials, paths, 0U), std::exp(-0.01) / paths)});
  }

  if (harness.wants("greeks")) {
    const Normals normals(std::size_t{1} << (harness.gpu ? 24 : 18), 0);
    const auto price = [=](const auto&... parameters) {
      return mean(demo::call_payoff({60, 0.08, 0, 0.3, 0.25}, 65, normals, 100, parameters...));
    };
    std::vector<float> found;
    const auto with_greeks = [&] {
      const auto [value, by] = derivatives(price, Arrayf32(60), 0.3, 0.08);
      found = concat({value, by[0], by[1], by[2]}, Axis::X).to_vector();
    };
    Contender alone = estimating("the price alone", [=] { return price(60.0, 0.3, 0.08).read_scalar(); });
    alone.check = checks::plain_option(normals.paths, false);
    harness.compare("greeks", checks::plain_option(normals.paths, true),
                    {{"steep, with three Greeks", with_greeks, [&] { return found; }}, alone});
  }
}

}  // namespace bench
