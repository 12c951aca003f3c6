// Monte Carlo paths that each carry a vector: 80 LIBOR rates, or 20 correlated assets.
#include <cstddef>
#include <numeric>
#include <string>
#include <vector>

#include "basket.hpp"
#include "checks/workloads.hpp"
#include "demos/finance.hpp"
#include "demos/libor.hpp"
#include "hand.hpp"

namespace bench {
namespace libor_prices {
namespace {

using namespace steep;
using demo::libor::kFirstRate, demo::libor::kVolatility, demo::libor::kRates, demo::libor::kSteps;
using Normals = demo::PhiloxNormals<float>;

constexpr const char* kSource =
#include "hand_libor.inc"
    ;

/// The demo's price, with a plain C++ loop over the steps.
Arrayf32 by_host_loop(Normals next) {
  const Arrayf32 lambda = Arrayf32::full({1, kRates}, kVolatility<float>);
  Arrayf32 L = Arrayf32::full({next.paths, kRates}, kFirstRate<float>);
  for (int n = 0; n < kSteps; ++n) L = demo::libor::advance(L, lambda, n, next());
  return mean(demo::libor::swaptions(L));
}

/// Both kernels of hand/libor.cl. They get Steep's draws ready made, and their mean is not timed.
std::vector<Contender> by_hand(const Hand& hand, Normals next) {
  const std::size_t paths = next.paths;
  std::vector<float> draws;
  for (int n = 0; n < kSteps; ++n) {
    const std::vector<float> step = next().to_vector();
    draws.insert(draws.end(), step.begin(), step.end());
  }
  const cl::Program program = hand.build(kSource);
  const cl::Buffer z = hand.buffer(draws), first = hand.buffer(std::vector<float>(kRates, kFirstRate<float>));
  const cl::Buffer lambda = hand.buffer(std::vector<float>(kRates, kVolatility<float>));
  const auto contender = [&](const std::string& name, const char* kernel_name) {
    const cl::Buffer out = hand.buffer(paths);
    const auto run = [=, &hand, kernel = cl::Kernel(program, kernel_name)]() mutable {
      cl_uint index = 0;
      for (const cl::Buffer& argument : {z, first, lambda, out}) kernel.setArg(index++, argument);
      hand.queue.enqueueNDRangeKernel(kernel, cl::NullRange, paths, 128);
      hand.queue.finish();
    };
    const auto price = [=, &hand] {
      const std::vector<float> values = hand.read(out, paths);
      return std::vector{std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(paths)};
    };
    return Contender{name, run, price};
  };
  return {contender("hand-written", "plain"), contender("hand-written unrolled", "unrolled")};
}

void compare(Harness& harness, const Hand& hand, const char* workload, std::size_t paths, bool with_opencl) {
  const Normals normals(paths, 0);
  std::vector<Contender> contenders{
      estimating("steep", [=] { return demo::libor::price(normals).read_scalar(); }),
      estimating("steep, with a host loop", [=] { return by_host_loop(normals).read_scalar(); })};
  if (with_opencl) {
    // With the same draws, only rounding separates them from Steep.
    const double own = demo::libor::price(normals).read_scalar();
    for (Contender& contender : by_hand(hand, normals)) {
      contender.check = checks::numbers({{own, 1e-4 * own}});
      contenders.push_back(contender);
    }
  }
  harness.compare(workload, checks::libor(paths), contenders);
}

}  // namespace
}  // namespace libor_prices

void path_vectors(Harness& harness, Hand& hand) {
  const std::size_t paths = std::size_t{1} << (harness.gpu ? 20 : 14);
  if (harness.wants("libor")) libor_prices::compare(harness, hand, "libor", paths, /*with_opencl=*/harness.gpu);
  // A test of the kernels for a GPU on any device.
  if (harness.names("libor_small")) libor_prices::compare(harness, hand, "libor_small", 1024, /*with_opencl=*/true);

  if (harness.wants("basket")) {
    const steep::Arrayf32 cholesky = basket::cholesky_factor(), drift = basket::drifts();
    harness.compare("basket", checks::basket_call(paths),
                    {estimating("steep", [&] { return basket::price(cholesky, drift, paths).read_scalar(); })});
  }
}

}  // namespace bench
