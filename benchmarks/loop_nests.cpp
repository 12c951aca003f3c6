// Kernels written in C++, beside hand-written OpenCL of the same algorithm.
#include <chrono>
#include <steep/opencl.hpp>

#include "checks/workloads.hpp"
#include "demos/black_scholes.hpp"
#include "demos/coulomb.hpp"
#include "demos/loop_matmul.hpp"
#include "demos/mandelbrot.hpp"
#include "demos/nbody.hpp"
#include "hand.hpp"

namespace bench {
namespace {

using namespace steep;
using Inputs = std::vector<Arrayf32>;

struct Nest {
  Inputs inputs;
  std::function<Arrayf32(const Inputs&)> compute;
  std::size_t results;
  checks::Check check;
  /// From the buffer for its results, and one for each input.
  std::function<std::function<void()>(const cl::Buffer&, const std::vector<cl::Buffer>&)> by_hand;
};

double milliseconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  finish();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

void compare(Harness& harness, Hand& hand, const std::string& name, Nest nest) {
  std::vector<cl::Buffer> buffers;
  for (Arrayf32& input : nest.inputs) {
    buffers.push_back(hand.buffer(input.to_vector()));
    input = make(input.shape(), input.to_vector());
  }
  const cl::Buffer out = hand.buffer(nest.results);
  const Contender by_hand = hand.filling(nest.by_hand(out, buffers), out, nest.results);

  // The first run starts from host data, and has to build.
  shutdown();
  Arrayf32 result;
  std::vector<float> host(nest.results);
  double transfers = milliseconds_of([&] {
    for (const Arrayf32& input : nest.inputs) opencl::borrow(input);
  });
  const double first = milliseconds_of([&] { eval(result = nest.compute(nest.inputs)); });
  transfers += milliseconds_of([&] { result.read(host); });
  harness.compare(name, nest.check, {evaluating("steep", [&] { return nest.compute(nest.inputs); }), by_hand});
  const double kernels = harness.rows()[harness.rows().size() - 2].value;
  harness.add({name, "steep, building", first - kernels});
  harness.add({name, "steep, transfers", transfers});
}

Nest coulomb(bool gpu, Hand& hand) {
  const int side = gpu ? 2048 : 256, count = gpu ? 4096 : 2048;
  const std::size_t points = Shape(side, side).size();
  const Arrayf32 atoms = demo::random_points(Extent(count).value);
  return {{atoms},
          [=](const Inputs& in) { return demo::potential(in[0], Extent(side).value); },
          points,
          checks::coulomb(atoms.to_vector(), Extent(side).value),
          [=, &hand](const auto& out, const auto& in) {
            return hand.launcher("coulomb", points / (gpu ? 1 : 16), gpu ? 256 : 16, out, in[0], side, count);
          }};
}

Nest nbody(bool gpu, Hand& hand) {
  const std::size_t count = gpu ? 1 << 18 : 1 << 13;
  const std::vector<float> x = noise(count, 1), y = noise(count, 2), z = noise(count, 3), mass = noise(count, 4);
  const auto compute = [](const Inputs& in) {
    const auto pull = demo::accelerations<Arrayf32>({in[0], in[1], in[2]}, in[3]);
    return dot(pull, pull);
  };
  return {{make(x), make(y), make(z), make(mass)},
          compute,
          count,
          checks::nbody(x, y, z, mass),
          [=, &hand](const auto& out, const auto& in) {
            return hand.launcher("nbody", count / (gpu ? 1 : 16), gpu ? 256 : 16, out, in[0], in[1], in[2], in[3],
                                 static_cast<int>(count));
          }};
}

Nest black_scholes(bool gpu, Hand& hand) {
  const std::size_t n = std::size_t{1} << (gpu ? 27 : 24);
  const std::vector<float> spot = ramp(n, 50, 70), strike = ramp(n, 65, 55), years = ramp(n, 0.25f, 2);
  return {{make(spot), make(strike), make(years)},
          [](const Inputs& in) { return demo::call_prices(in[0], in[1], in[2]); },
          n,
          checks::black_scholes(spot, strike, years),
          [=, &hand](const auto& out, const auto& in) {
            return hand.launcher("black_scholes", n / hand.lanes(), 256, out, in[0], in[1], in[2]);
          }};
}

Nest mandelbrot(bool gpu, Hand& hand) {
  const int side = gpu ? 8192 : 1024, limit = 1000;
  const std::size_t pixels = Shape(side, side).size();
  return {{},
          [=](const Inputs&) { return cast<float>(demo::escape_times(Extent(side).value, limit)); },
          pixels,
          checks::mandelbrot(Extent(side).value, limit),
          [=, &hand](const auto& out, const auto&) {
            return hand.launcher("mandelbrot", pixels / (gpu ? 1 : 32), gpu ? 256 : 16, out, side, limit);
          }};
}

Nest product(bool gpu, Hand& hand) {
  const std::size_t n = gpu ? 4096 : 768;
  const std::vector<float> a = noise(n * n, 1, -0.5f), b = noise(n * n, 2, -0.5f);
  return {{make({n, n}, a), make({n, n}, b)},
          [](const Inputs& in) { return demo::loop_product(in[0], in[1]); },
          n * n,
          checks::matrix_product(a, b, n),
          [=, &hand](const auto& out, const auto& in) {
            return hand.launcher("product", n * n / (gpu ? 1 : 8 * 16), gpu ? 1024 : 16, out, in[0], in[1],
                                 static_cast<int>(n));
          }};
}

}  // namespace

void loop_nests(Harness& harness, Hand& hand) {
  Options without_cache;
  without_cache.cache_dir.clear();
  init(without_cache);
  for (const auto& [name, nest] : {std::pair("loop_coulomb", &coulomb),
                                   {"loop_nbody", &nbody},
                                   {"loop_black_scholes", &black_scholes},
                                   {"loop_mandelbrot", &mandelbrot},
                                   {"loop_matmul", &product}}) {
    if (harness.wants(name)) compare(harness, hand, name, nest(harness.gpu, hand));
  }
  init();
}

}  // namespace bench
