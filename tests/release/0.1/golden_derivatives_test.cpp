// The bits of derivatives, at points where release 0.1 had them right.
#include "golden.hpp"

namespace golden {
namespace {

class GoldenDerivatives : public Pinning {
 protected:
  /// The value, and its derivatives by two parameters.
  template <class T, class F>
  void pin_slopes(const std::string& name, F f) {
    const auto [value, by] = derivatives(f, Array<T>(T{13} / 16), T{9} / 7);
    pin(named<T>("slopes of " + name), concat({value, by.at(0), by.at(1)}, Axis::Batch));
  }

  template <class T>
  void pin_elementwise() {
    using A = Array<T>;
    const A u = make(numbers<T>(257, -3, 0, false)), v = reverse(u);
    pin_slopes<T>("arithmetic", [&](const A& p, const A& q) { return -(p * u + q) * (v - q) / (p + q * v) % q; });
    pin_slopes<T>("roots", [&](const A& p, const A& q) { return sqrt(p * u + q) + rsqrt(q * v + p); });
    pin_slopes<T>("exp and log", [&](const A& p, const A& q) { return exp(p * u) * log(q * v + p); });
    pin_slopes<T>("erf and erfc", [&](const A& p, const A& q) { return erf(p * u) + erfc(q * v); });
    pin_slopes<T>("normal", [&](const A& p, const A& q) { return normal_cdf(q * v) * normal_icdf(p * u); });
    pin_slopes<T>("choices", [&](const A& p, const A& q) {
      return abs(p * u - v) + max(p * u, q * v) * min(u, p * v) + cond(u < v, fma(p, u, q), clamp(q * v, u, p));
    });
  }

  template <class T>
  void pin_collectives() {
    using A = Array<T>;
    const A u = terms<T>(2100), v = reverse(u);
    pin_slopes<T>("reductions", [&](const A& p, const A& q) {
      const A x = p * u + q * v;
      return concat({sum(x), mean(x), variance(x), stddev(x), norm(x), max(x), product(1 + x / 4096)}, Axis::X);
    });
    pin_slopes<T>("views and scans", [&](const A& p, const A& q) {
      return cumsum(shift(p * u, Axis::X, 3) * gather(q * v, index_i32(0, 2100) * 11 % 2100));
    });
    pin_slopes<T>("matvec", [&](const A& p, const A& q) { return matmul(p * terms<T>({2100, 3}), v + q); });
  }
};
GOLDEN_ON_BOTH_ENGINES(GoldenDerivatives);

TEST_P(GoldenDerivatives, ThoseOfElementwiseFunctionsKeepTheirBits) {
  pin_elementwise<float>();
  pin_elementwise<double>();
  expect_golden_bits();
}

TEST_P(GoldenDerivatives, ThoseOfReductionsScansAndProductsKeepTheirBits) {
  pin_collectives<float>();
  pin_collectives<double>();
  expect_golden_bits();
}

TEST_P(GoldenDerivatives, ThoseThroughLoopsAndOfSecondOrderKeepTheirBits) {
  pin_slopes<float>("a host loop", [](const Arrayf32& spot, const Arrayf32& vol) {
    RNGf32 rng(7);
    Arrayf32 s = spot;
    for (int step = 0; step < 12; ++step) s *= exp(0.1F * vol * rng_normal_make(rng, 3001));
    return mean(max(0, s - 0.75F));
  });
  pin_slopes<float>("for_range", [](const Arrayf32& p, const Arrayf32& q) {
    Arrayf32 x = p * index_f32(0, 33);
    for_range(0, 9, [&](auto k) { x = sqrt(x + q * (k + 1)); }, x);
    return x;
  });
  pin_slopes<double>("a slope", [](const Arrayf64& p, const Arrayf64& q) {
    const Arrayf64 u = make(numbers<double>(257, -3, 0, false));
    return derivatives([&](const Arrayf64& x) { return exp(x * u) / (q + x * x); }, p).by.at(0);
  });
  expect_golden_bits();
}

}  // namespace
}  // namespace golden
