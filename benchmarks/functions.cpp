// steep-functions: times each real function beside the driver's own, in a chain of 64 calls that memory cannot hide.
//
// Each call's result nudges the next one's arguments, too little to move them out of their range. So no call can be
// hoisted, and neighbouring elements stay as different as they began.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <random>
#include <steep/opencl.hpp>

#include "demos/demo.hpp"
#include "hand.hpp"

namespace {

using namespace steep;

constexpr int kCalls = 64;
constexpr double kNudge = 0x1p-40;

struct Range {
  double low = 0, high = 0;
};

template <class T>
struct Case {
  std::string name;
  const char* operands;  ///< in OpenCL
  Array<T> (*call)(const Array<T>& x, const Array<T>& y, const Arrayi32& n);
  Range x, second = {};
};

#define STEEP_CASE(name, operands, ...)                                                            \
  {#name, #operands,                                                                               \
   [](const Array<T>& x, [[maybe_unused]] const Array<T>& y, [[maybe_unused]] const Arrayi32& n) { \
     return name operands;                                                                         \
   },                                                                                              \
   __VA_ARGS__}

// clang-format off
template <class T>
std::vector<Case<T>> cases() {
  return {
      STEEP_CASE(exp, (x), {-10, 10}),     STEEP_CASE(exp2, (x), {-10, 10}),       STEEP_CASE(exp10, (x), {-4, 4}),
      STEEP_CASE(expm1, (x), {-4, 4}),     STEEP_CASE(log, (x), {0.01, 100}),      STEEP_CASE(log2, (x), {0.01, 100}),
      STEEP_CASE(log10, (x), {0.01, 100}), STEEP_CASE(log1p, (x), {-0.5, 4}),      STEEP_CASE(logb, (x), {-100, 100}),
      STEEP_CASE(sin, (x), {-10, 10}),     STEEP_CASE(cos, (x), {-10, 10}),        STEEP_CASE(tan, (x), {-10, 10}),
      STEEP_CASE(sinpi, (x), {-4, 4}),     STEEP_CASE(cospi, (x), {-4, 4}),        STEEP_CASE(tanpi, (x), {-4, 4}),
      STEEP_CASE(asin, (x), {-0.99, 0.99}),   STEEP_CASE(acos, (x), {-0.99, 0.99}),   STEEP_CASE(atan, (x), {-4, 4}),
      STEEP_CASE(asinpi, (x), {-0.99, 0.99}), STEEP_CASE(acospi, (x), {-0.99, 0.99}), STEEP_CASE(atanpi, (x), {-4, 4}),
      STEEP_CASE(atan2, (x, y), {-4, 4}, {-4, 4}),   STEEP_CASE(atan2pi, (x, y), {-4, 4}, {-4, 4}),
      STEEP_CASE(sinh, (x), {-4, 4}),      STEEP_CASE(cosh, (x), {-4, 4}),         STEEP_CASE(tanh, (x), {-4, 4}),
      STEEP_CASE(asinh, (x), {-4, 4}),     STEEP_CASE(acosh, (x), {1.01, 10}),     STEEP_CASE(atanh, (x), {-0.99, 0.99}),
      STEEP_CASE(pow, (x, y), {0.1, 10}, {-4, 4}),   STEEP_CASE(powr, (x, y), {0.1, 10}, {-4, 4}),
      STEEP_CASE(pown, (x, n), {0.1, 10}, {-8, 8}),  STEEP_CASE(rootn, (x, n), {0.1, 100}, {2, 10}),
      STEEP_CASE(cbrt, (x), {-100, 100}),            STEEP_CASE(hypot, (x, y), {-10, 10}, {-10, 10}),
      STEEP_CASE(erf, (x), {-3, 3}),       STEEP_CASE(erfc, (x), {-3, 3}),
      STEEP_CASE(tgamma, (x), {0.1, 10}),  STEEP_CASE(lgamma, (x), {0.1, 10}),
      STEEP_CASE(fmod, (x, y), {-100, 100}, {0.5, 4}), STEEP_CASE(remainder, (x, y), {-100, 100}, {0.5, 4}),
      STEEP_CASE(nextafter, (x, y), {-4, 4}, {-4, 4})};
}
// clang-format on

#undef STEEP_CASE

constexpr const char* kDriversChain = R"(
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef {type}{width} F;
__kernel void chain(__global const F* xs, __global const F* ys, __global const int{width}* ns, {type} nudge, __global F* out) {{
  const size_t item = get_global_id(0);
  const F x0 = xs[item], y0 = ys[item];
  const int{width} n = ns[item];
  F result = 0;
  for (int call = 0; call < {calls}; ++call) {{
    const F x = fma(result, (F)nudge, x0), y = fma(result, (F)nudge, y0);
    result = {name}{operands};
  }}
  out[item] = result;
}})";

template <class T>
std::vector<T> uniform(std::size_t count, Range range, unsigned seed) {
  std::mt19937_64 words(seed);
  std::uniform_real_distribution<double> draw(range.low, range.high);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(draw(words));
  return values;
}

template <class T>
class Contest {
 public:
  Contest(const bench::Hand& hand, const Case<T>& chosen, std::size_t count, int runs)
      : hand_(hand), case_(chosen), count_(count), runs_(runs) {
    x_ = spread<T>(chosen.x, 1), y_ = spread<T>(chosen.second, 2), n_ = spread<int>(chosen.second, 3);
  }

  double time_steep(Math math) {
    const UseMath mode(math);
    return least_picoseconds([&] {
      result_ = Array<T>::zeros(count_);
      const auto pass = [&](auto) { result_ = case_.call(fma(result_, kNudge, x_), fma(result_, kNudge, y_), n_); };
      for_range(0, kCalls, pass, result_);
      eval(result_);
    });
  }

  /// NaN unless the driver's answers agree with those of the last time_steep.
  double time_driver(std::size_t width, std::size_t group) const {
    const std::string source =
        fmt::format(kDriversChain, fmt::arg("type", sizeof(T) == 4 ? "float" : "double"),
                    fmt::arg("width", width == 1 ? "" : std::to_string(width)), fmt::arg("calls", kCalls),
                    fmt::arg("name", case_.name), fmt::arg("operands", case_.operands));
    cl::Kernel kernel(hand_.build(source.c_str()), "chain");
    const auto x = opencl::borrow(x_), y = opencl::borrow(y_), n = opencl::borrow(n_);
    const cl::Buffer out(hand_.context, CL_MEM_READ_WRITE, count_ * sizeof(T));
    cl_uint index = 0;
    for (cl_mem input : {x.get(), y.get(), n.get()}) kernel.setArg(index++, cl::Buffer(input, true));
    kernel.setArg(3, static_cast<T>(kNudge));
    kernel.setArg(4, out);
    const double time =
        least_picoseconds([&] { hand_.queue.enqueueNDRangeKernel(kernel, cl::NullRange, count_ / width, group); });

    const Array<T> theirs = make(hand_.read<T>(out, kDistinct)), ours = result_.slice(Axis::X, 0, kDistinct);
    const bool agrees = max(abs(theirs - ours) / (1 + abs(ours))).read_scalar() < 1e-3;
    return agrees ? time : std::nan("");
  }

  /// The arguments repeat after so many, which no processor can learn to predict.
  static constexpr std::size_t kDistinct = 1 << 15;

 private:
  template <class Element>
  Array<Element> spread(Range range, unsigned seed) const {
    Array<Element> all = gather(make(uniform<Element>(kDistinct, range, seed)), index_i32(0, count_) % int{kDistinct});
    eval(all);
    return all;
  }

  /// For one call on one element. The first run builds the kernel, and is never the least.
  double least_picoseconds(const std::function<void()>& run) const {
    double least = HUGE_VAL;
    for (int k = 0; k <= runs_; ++k) {
      const auto start = std::chrono::steady_clock::now();
      run();
      finish();
      least =
          std::min(least, std::chrono::duration<double, std::pico>(std::chrono::steady_clock::now() - start).count());
    }
    return least / kCalls / static_cast<double>(count_);
  }

  const bench::Hand& hand_;
  const Case<T>& case_;
  std::size_t count_;
  int runs_;
  Array<T> x_, y_, result_;
  Arrayi32 n_;
};

template <class T>
void time_all(const std::string& only, int runs) {
  const bool gpu = current_device().value_or(DeviceInfo{}).gpu;
  const bench::Hand hand(gpu);
  for (const Case<T>& each : cases<T>()) {
    if (!only.empty() && ("," + only + ",").find("," + each.name + ",") == std::string::npos) continue;
    Contest<T> contest(hand, each, gpu ? std::size_t{1} << 25 : Contest<T>::kDistinct, runs);
    const double fast = contest.time_steep(Math::Fast), exact = contest.time_steep(Math::Exact);
    // The driver gets the better of two widths, if its answers are right. With AVX-512, PoCL 3.1 hangs in fmod of eight
    // doubles.
    const bool can_be_wide = sizeof(T) == 4 || (each.name != "fmod" && each.name != "powr");
    const double driver = gpu ? std::fmin(contest.time_driver(1, 256), contest.time_driver(4, 256))
                              : std::fmin(contest.time_driver(4, 16), contest.time_driver(can_be_wide ? 16 : 1, 16));
    fmt::print("{:10} f{} {:9.2f} {:9.2f} {:9.2f} {:6.2f}\n", each.name, 8 * sizeof(T), exact, fast, driver,
               exact / driver);
    std::fflush(stdout);
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::string only;
  int runs = 5;
  return demo::Demo("steep-functions", "Times each real function beside the driver's own.")
      .flag("only", only, "Names of functions, with commas, such as sin,pow")
      .size("runs", runs, "Timed runs of each")
      .run(argc, argv, [&] {
        const UseEngine jit(Engine::Jit);
        fmt::print("device: {}\n", current_device().value_or(DeviceInfo{}).name);
        fmt::print("{:14} {:>9} {:>9} {:>9} {:>6}\n", "ps a call", "exact", "fast", "driver", "ratio");
        time_all<float>(only, runs);
        time_all<double>(only, runs);
      });
}
