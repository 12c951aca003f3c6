// every_float [stride [samples [name...]]]: prints each function's worst errors, and fails if one is beyond the bound.
//
// A function of one operand gets every f32, or every `stride`th block of them. The C library's f64 function screens the
// results, MPFR judges the suspects, and the device must give the same bits. In f64, and with two operands, MPFR judges
// `samples` random cases.
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <functional>
#include <map>
#include <mutex>
#include <numbers>
#include <string>
#include <thread>

#include "core/ir/function.hpp"
#include "core/math/exact.hpp"
#include "device.hpp"
#include "tests/core/math/reference/samples.hpp"

namespace steep::test {
namespace {

using std::numbers::pi;
using Screen = double (*)(double);

double screen_sinpi(double x) {
  const double whole = std::rint(x), sine = std::sin(pi * (x - whole));
  if (x == whole && std::isfinite(x)) return std::copysign(0.0, x);
  return std::rint(whole / 2) == whole / 2 ? sine : -sine;
}

double screen_cospi(double x) { return screen_sinpi(0.5 - (x - 2 * std::rint(x / 2))) + 0.0; }

double screen_lgamma(double x) {
  int sign = 0;
  return ::lgamma_r(x, &sign);
}

Screen screen_for(std::string_view name) {
  // clang-format off
  static const std::map<std::string_view, Screen> screens{
      {"sin", ::sin}, {"cos", ::cos}, {"tan", ::tan}, {"asin", ::asin}, {"acos", ::acos}, {"atan", ::atan},
      {"sinh", ::sinh}, {"cosh", ::cosh}, {"tanh", ::tanh}, {"asinh", ::asinh}, {"acosh", ::acosh}, {"atanh", ::atanh},
      {"exp2", ::exp2}, {"exp10", ::exp10}, {"expm1", ::expm1}, {"log2", ::log2}, {"log10", ::log10},
      {"log1p", ::log1p}, {"cbrt", ::cbrt}, {"tgamma", ::tgamma}, {"lgamma", screen_lgamma},
      {"exp", ::exp}, {"log", ::log}, {"logb", ::logb}, {"erf", ::erf}, {"erfc", ::erfc},
      {"sigmoid", [](double x) { return 1 / (1 + std::exp(-x)); }},
      {"softplus", [](double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::fabs(x))); }},
      {"normal_cdf", [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }},
      // The C library has none. MPFR judges this one by samples, as it does each function in f64.
      {"normal_icdf", detail::exact::normal_icdf},
      {"sinpi", screen_sinpi}, {"cospi", screen_cospi},
      {"tanpi", [](double x) { return screen_sinpi(x) / screen_cospi(x); }},
      {"asinpi", [](double x) { return std::asin(x) / pi; }},
      {"acospi", [](double x) { return std::acos(x) / pi; }},
      {"atanpi", [](double x) { return std::atan(x) / pi; }}};
  // clang-format on
  return screens.at(name);
}

/// The largest error that any thread has met.
class Worst {
 public:
  double error() const { return error_; }
  void note(double error, Arguments arguments) {
    if (error <= error_) return;
    const std::scoped_lock lock(mutex_);
    if (error <= error_) return;
    error_ = error;
    where_ = arguments;
  }
  std::string text() const { return fmt::format("{:.3f} at ({:a}, {:a})", error(), where_.a, where_.b); }

 private:
  std::mutex mutex_;
  std::atomic<double> error_ = 0;
  Arguments where_{};
};

void on_all_cores(std::size_t jobs, const std::function<void(std::size_t)>& job) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::thread> threads(std::max(1U, std::thread::hardware_concurrency()));
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (std::size_t k = next++; k < jobs; k = next++) job(k);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

/// Whether a result could be the worst so far, or could break a rule on special values or exact results.
bool is_suspect(const RealFunction& function, float actual, double screened, double worst) {
  if (std::isnan(actual) || std::isnan(screened)) return std::isnan(actual) != std::isnan(screened);
  const auto rounded = static_cast<float>(screened);
  if (std::bit_cast<std::uint32_t>(actual) == std::bit_cast<std::uint32_t>(rounded)) return false;
  if (actual == 0 || rounded == 0 || std::isinf(actual) || std::isinf(rounded)) return true;
  const double binade = std::bit_cast<double>(std::bit_cast<std::uint64_t>(screened) & 0x7ff0000000000000);
  const double ulp = std::max(binade, 0x1p-126) * 0x1p-23;
  return std::fabs(actual - screened) > worst * ulp || (function.keeps_exact_results && rounded == screened);
}

/// Gives the number of blocks in which the device differs from the interpreter.
std::size_t try_every_float(const RealFunction& function, std::uint32_t stride, Worst& worst) {
  const Screen screen = screen_for(function.name);
  const detail::HostLoop loop = detail::find_function(function.name).on(detail::Type::F32).loop;
  const std::vector<std::uint32_t> device_hashes = hashes_on_device(function.name, stride);
  std::atomic<std::size_t> differing = 0;
  on_all_cores(device_hashes.size(), [&](std::size_t block) {
    std::vector<float> xs(kBlock), ys(kBlock);
    const std::uint32_t first = static_cast<std::uint32_t>(block) * stride * kBlock;
    for (std::uint32_t k = 0; k < kBlock; ++k) xs[k] = std::bit_cast<float>(first + k);
    const void* const operand = xs.data();
    loop(ys.data(), &operand, kBlock);
    std::uint32_t hash = 0;
    for (std::uint32_t k = 0; k < kBlock; ++k) {
      hash += hash_term(first + k, std::isnan(ys[k]) ? kBitsOfAnyNan : std::bit_cast<std::uint32_t>(ys[k]));
      if (is_suspect(function, ys[k], screen(xs[k]), worst.error()))
        worst.note(error_of<float>(function, {xs[k]}), {xs[k]});
    }
    if (hash != device_hashes[block]) ++differing;
  });
  return differing;
}

template <class T>
void try_samples(const RealFunction& function, std::size_t samples, Worst& worst) {
  constexpr std::size_t kBatch = 10'000;
  on_all_cores(samples / kBatch + 1, [&](std::size_t batch) {
    const auto cases =
        batch == 0 ? hard_cases<T>(function.operands) : random_cases<T>(function.operands, kBatch, batch);
    for (const Arguments each : cases) worst.note(error_of<T>(function, each), each);
  });
}

bool passes(const RealFunction& function, std::uint32_t stride, std::size_t samples) {
  Worst f32, f64;
  const bool is_unary = function.operands == Operands::One;
  // The hard cases come first, so that few of the others are suspects.
  try_samples<float>(function, is_unary ? 0 : samples, f32);
  const std::size_t differing = is_unary ? try_every_float(function, stride, f32) : 0;
  try_samples<double>(function, samples, f64);
  fmt::print("{:10} f32 {:50} f64 {}\n", function.name, f32.text(), f64.text());
  if (differing != 0) fmt::print("  The device's bits differ in {} blocks.\n", differing);
  std::fflush(stdout);
  return differing == 0 && std::max(f32.error(), f64.error()) <= kMostUlps;
}

}  // namespace
}  // namespace steep::test

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const auto stride = static_cast<std::uint32_t>(words.empty() ? 1 : std::max(1UL, std::stoul(words[0])));
  const std::size_t samples = words.size() > 1 ? std::stoul(words[1]) : 4'000'000;
  bool all_pass = true;
  for (const steep::test::RealFunction& function : steep::test::real_functions()) {
    const bool is_wanted = words.size() <= 2 || std::ranges::find(words, function.name) != words.end();
    if (is_wanted && !steep::test::passes(function, stride, samples)) all_pass = false;
  }
  return all_pass ? 0 : 1;
}
