// Workloads that stream over arrays in memory: maps, reductions, a scan, a filter, sorts, migration and transfers.
#include <steep/numeric.hpp>
#include <steep/opencl.hpp>

#include "checks/workloads.hpp"
#include "demos/black_scholes.hpp"
#include "demos/kirchhoff.hpp"
#include "hand.hpp"

namespace bench {
namespace {

using namespace steep;

std::size_t map_size(const Harness& harness) { return std::size_t{1} << (harness.gpu ? 27 : 24); }

void triad(Harness& harness, Hand& hand) {
  const std::size_t n = map_size(harness);
  const std::vector<float> b = noise(n, 1), c = noise(n, 2);
  const Arrayf32 B = on_device(n, b), C = on_device(n, c);
  const cl::Buffer out = hand.buffer(n);
  const auto launch = hand.launcher("triad", n / hand.lanes(), 256, out, hand.buffer(b), hand.buffer(c));
  harness.compare("triad", checks::triad(b, c),
                  {evaluating("steep", [&] { return B + 3 * C; }), hand.filling(launch, out, n)});
}

void call_prices(Harness& harness, Hand& hand) {
  const std::size_t n = map_size(harness);
  const std::vector<float> spot = ramp(n, 50, 70), strike = ramp(n, 65, 55), years = ramp(n, 0.25f, 2);
  const Arrayf32 S = on_device(n, spot), K = on_device(n, strike), T = on_device(n, years);
  const cl::Buffer out = hand.buffer(n);
  const auto launch = hand.launcher("black_scholes", n / hand.lanes(), 256, out, hand.buffer(spot), hand.buffer(strike),
                                    hand.buffer(years));
  harness.compare("black_scholes", checks::black_scholes(spot, strike, years),
                  {evaluating("steep", [&] { return demo::call_price(S, K, T); }), hand.filling(launch, out, n)});
}

void sums(Harness& harness) {
  const std::size_t side = harness.gpu ? 16384 : 4096;
  const std::vector<float> values = sloping_noise(side);
  const Arrayf32 a = on_device({side, side}, values);
  harness.compare("sum", checks::mean(values), {evaluating("steep", [&] { return mean(a); })});
  harness.compare("sum_rows", checks::row_means(values, side), {evaluating("steep", [&] { return mean(a, Axis::X); })});
  harness.compare("sum_columns", checks::column_means(values, side),
                  {evaluating("steep", [&] { return mean(a, Axis::Y); })});
  const auto stencil = [&] {
    return 0.2f * (a + shift(a, Axis::X, 1) + shift(a, Axis::X, -1) + shift(a, Axis::Y, 1) + shift(a, Axis::Y, -1));
  };
  harness.compare("sum_of_neighbours", checks::stencil(values, side), {evaluating("steep", stencil)});
}

std::vector<float> sort_keys(const Harness& harness) { return noise(std::size_t{1} << (harness.gpu ? 26 : 22), 1); }
std::vector<float> long_row(const Harness& harness) {
  return noise(std::size_t{1} << (harness.gpu ? 28 : 24), 1, -0.5f);
}

void sorting(Harness& harness) {
  const std::vector<float> values = sort_keys(harness);
  const Arrayf32 keys = on_device(values.size(), values);
  harness.compare("sort", checks::sorted(values), {evaluating("steep", [&] { return sort(keys); })});
}

void sorting_positions(Harness& harness) {
  const std::vector<float> values = sort_keys(harness);
  const Arrayf32 keys = on_device(values.size(), values);
  Arrayi64 order;
  const auto run = [&] {
    eval(order = argsort(keys));
    finish();
  };
  harness.compare("argsort", checks::stable_order(values),
                  {{"steep", run, [&] { return Arrayf64(order).to_vector(); }, [&] { order = {}; }}});
}

void running_sums(Harness& harness) {
  const std::vector<float> values = long_row(harness);
  const Arrayf32 a = on_device(values.size(), values);
  harness.compare("cumsum", checks::running_sums(values), {evaluating("steep", [&] { return cumsum(a); })});
}

void filtering(Harness& harness) {
  const std::vector<float> values = long_row(harness);
  const Arrayf32 a = on_device(values.size(), values);
  const Mask keep = a < 0;
  eval(keep);
  harness.compare("filter", checks::negative_ones(values), {evaluating("steep", [&] { return filter(a, keep); })});
}

void kirchhoff(Harness& harness, Hand& hand) {
  const int samples = harness.gpu ? 2048 : 1024, traces = harness.gpu ? 2048 : 256;
  const Shape shape(samples, traces);
  const std::vector<float> values = noise(shape.size(), 1);
  const Arrayf32 data = on_device(shape, values);
  const cl::Buffer out = hand.buffer(shape.size());
  const auto migrate = [&] { return demo::migrate(data); };
  const auto in_one_loop = [&] { return demo::migrate_in_one_loop(data); };

  Arrayf32 image;
  const auto evaluate = [&] {
    eval(image);
    finish();
  };
  const auto launch = hand.launcher("kirchhoff", shape.size() / (harness.gpu ? 1 : 16), harness.gpu ? 256 : 16, out,
                                    hand.buffer(values), samples, traces);
  harness.compare("kirchhoff", checks::kirchhoff(values, shape.width),
                  {{"steep, once recorded", evaluate, [&] { return image.to_vector(); }, [&] { image = migrate(); }},
                   {"steep, recording alone", [&] { image = migrate(); }, {}, [&] { image = {}; }},
                   evaluating("steep", migrate),
                   evaluating("steep, Math::Fast", migrate, Math::Fast),
                   evaluating("steep, for_range", in_one_loop),
                   evaluating("steep, for_range, Math::Fast", in_one_loop, Math::Fast),
                   hand.filling(launch, out, shape.size())});
}

void transfers(Harness& harness, Hand& hand) {
  const std::size_t n = std::size_t{1} << 27, bytes = n * sizeof(float);
  const std::vector<float> values = noise(n, 1);
  const checks::Check unchanged = checks::same_as(values);
  const cl::Buffer plain = hand.buffer(n);
  Arrayf32 array;
  const auto upload = [&] {
    opencl::borrow(array);
    finish();
  };
  // The array still has its copy on the host, so the result is read from its buffer.
  const auto uploaded = [&] { return hand.read(cl::Buffer(opencl::borrow(array).get(), true), n); };
  const auto write_plainly = [&] { hand.queue.enqueueWriteBuffer(plain, CL_TRUE, 0, bytes, values.data()); };
  harness.compare("upload", unchanged,
                  {{"steep", upload, uploaded, [&] { array = make(values); }},
                   {"clEnqueueWriteBuffer", write_plainly, [&] { return hand.read(plain, n); }}});

  const Arrayf32 source = on_device(n, values);
  const auto fresh = [&] {
    eval(array = +source);
    finish();
  };
  // Each has its own destination, so that neither passes on the other's work.
  std::vector<float> by_steep(n), by_driver(n);
  const auto read_plainly = [&] { hand.queue.enqueueReadBuffer(plain, CL_TRUE, 0, bytes, by_driver.data()); };
  harness.compare("download", unchanged,
                  {{"steep", [&] { array.read(by_steep); }, [&] { return std::move(by_steep); }, fresh},
                   {"clEnqueueReadBuffer", read_plainly, [&] { return std::move(by_driver); }}});
}

}  // namespace

void streaming(Harness& harness, Hand& hand) {
  if (harness.wants("triad")) triad(harness, hand);
  if (harness.wants("black_scholes")) call_prices(harness, hand);
  if (harness.wants("sum")) sums(harness);
  if (harness.wants("sort")) sorting(harness);
  if (harness.wants("argsort")) sorting_positions(harness);
  if (harness.wants("cumsum")) running_sums(harness);
  if (harness.wants("filter")) filtering(harness);
  if (harness.wants("kirchhoff")) kirchhoff(harness, hand);
  if (harness.gpu && (harness.wants("upload") || harness.wants("download"))) transfers(harness, hand);
}

}  // namespace bench
