// The rule of each real function in the table, to second order.
#include <map>
#include <numbers>
#include <set>

#include "accuracy.hpp"
#include "core/ir/function.hpp"
#include "core/math/exact.hpp"
#include "tests/core/math/reference/catalogue.hpp"
#include "tests/support/rows.hpp"

namespace steep::test {
namespace {

using Reals = std::span<const mpfr_srcptr>;
constexpr mpfr_rnd_t kNearest = MPFR_RNDN;

template <class T>
Problems<T> row_named(std::string_view name) {
  return [&function = detail::find_function(name)](const Array<T>& x) {
    constexpr detail::Type kType = detail::type_of<T>;
    const auto in = [&](std::size_t k) { return convert(column(x, k).handle(), function.on(kType).operands.at(k)); };
    return Array<T>(call_row(function, kType, in));
  };
}

/// erfc(-x / sqrt(2)) / 2
void precise_normal_cdf(mpfr_ptr y, mpfr_srcptr x) {
  mpfr_sqrt_ui(y, 2, kNearest);
  mpfr_div(y, x, y, kNearest);
  mpfr_neg(y, y, kNearest);
  mpfr_erfc(y, y, kNearest);
  mpfr_div_ui(y, y, 2, kNearest);
}

/// Each step of Newton's method doubles the digits.
void precise_normal_icdf(mpfr_ptr y, mpfr_srcptr p) {
  mpfr_set_d(y, detail::exact::normal_icdf(mpfr_get_d(p, kNearest)), kNearest);
  mpfr_t miss, factor;
  mpfr_inits2(mpfr_get_prec(y) + 64, miss, factor, nullptr);
  for (mpfr_prec_t bits = 32; bits < mpfr_get_prec(y) && mpfr_number_p(y) != 0; bits *= 2) {
    precise_normal_cdf(miss, y);
    mpfr_sub(miss, miss, p, kNearest);
    mpfr_sqr(factor, y, kNearest);
    mpfr_exp(factor, factor, kNearest);
    mpfr_mul_2ui(factor, factor, 1, kNearest);
    mpfr_sqrt(factor, factor, kNearest);
    mpfr_mul(miss, miss, factor, kNearest);
    mpfr_const_pi(factor, kNearest);
    mpfr_sqrt(factor, factor, kNearest);
    mpfr_mul(miss, miss, factor, kNearest);
    mpfr_sub(y, y, miss, kNearest);
  }
  mpfr_clears(miss, factor, nullptr);
}

void precise_smoothstep(mpfr_ptr y, Reals x) {
  mpfr_t t;
  mpfr_init2(t, mpfr_get_prec(y));
  mpfr_sub(t, x[2], x[0], kNearest);
  mpfr_sub(y, x[1], x[0], kNearest);
  mpfr_div(t, t, y, kNearest);
  if (mpfr_cmp_ui(t, 1) > 0 || mpfr_sgn(t) < 0) mpfr_set_ui(t, mpfr_sgn(t) > 0 ? 1 : 0, kNearest);
  mpfr_mul_si(y, t, -2, kNearest);
  mpfr_add_ui(y, y, 3, kNearest);
  mpfr_mul(y, y, t, kNearest);
  mpfr_mul(y, y, t, kNearest);
  mpfr_clear(t);
}

/// (a c + b d) / (c c + d d)
void precise_complex_quotient(mpfr_ptr y, Reals x) {
  mpfr_t square;
  mpfr_init2(square, mpfr_get_prec(y));
  mpfr_fmma(square, x[2], x[2], x[3], x[3], kNearest);
  mpfr_fmma(y, x[0], x[2], x[1], x[3], kNearest);
  mpfr_div(y, y, square, kNearest);
  mpfr_clear(square);
}

/// 1 / (2 + 2 cosh(x))
void precise_sigmoid_slope(mpfr_ptr y, Reals x) {
  mpfr_cosh(y, x[0], kNearest);
  mpfr_add_ui(y, y, 1, kNearest);
  mpfr_d_div(y, 0.5, y, kNearest);
}

#define STEEP_PRECISE(...) [](mpfr_ptr y, Reals x) { __VA_ARGS__; }

/// Every function that is not linear between its kinks.
std::map<std::string, Precise> curved_functions() {
  std::map<std::string, Precise> all{
      {"sqrt", STEEP_PRECISE(mpfr_sqrt(y, x[0], kNearest))},
      {"rsqrt", STEEP_PRECISE(mpfr_rec_sqrt(y, x[0], kNearest))},
      {"normal_cdf", STEEP_PRECISE(precise_normal_cdf(y, x[0]))},
      {"normal_icdf", STEEP_PRECISE(precise_normal_icdf(y, x[0]))},
      {"smoothstep", precise_smoothstep},
      {"sigmoid_slope", precise_sigmoid_slope},
      {"complex_product", STEEP_PRECISE(mpfr_fmms(y, x[0], x[2], x[1], x[3], kNearest))},
      {"complex_quotient", precise_complex_quotient},
      {"mix", STEEP_PRECISE(mpfr_ui_sub(y, 1, x[2], kNearest), mpfr_fmma(y, y, x[0], x[1], x[2], kNearest))},
      {"hypot_slope", STEEP_PRECISE(mpfr_hypot(y, x[0], x[1], kNearest), mpfr_div(y, x[0], y, kNearest))}};
  for (const char* name : {"multiply", "times", "scaled", "times_quotient"})
    all[name] = STEEP_PRECISE(mpfr_mul(y, x[0], x[1], kNearest));
  for (const char* name : {"divide", "over"}) all[name] = STEEP_PRECISE(mpfr_div(y, x[0], x[1], kNearest));
  for (const char* name : {"fma", "mad"}) all[name] = STEEP_PRECISE(mpfr_fma(y, x[0], x[1], x[2], kNearest));
  for (const RealFunction& function : real_functions())
    all.emplace(function.name, [&](mpfr_ptr y, Reals x) { function.reference(y, x.front(), x.back()); });
  for (const char* name : {"logb", "fmod", "remainder"}) all.erase(name);
  return all;
}

#undef STEEP_PRECISE

/// Numbers of both signs, whose exponents are spread evenly over a share of the normal range.
template <class T>
std::vector<double> magnitudes(int count, double share) {
  std::vector<double> all;
  for (int k = -count; k <= count; ++k) {
    const double x = std::exp2(share * (std::numeric_limits<T>::max_exponent - 2.3) * k / count) * 1.07;
    all.insert(all.end(), {x, -x});
  }
  return all;
}

/// Zeros, stationary points, poles and the ends of domains, their neighbours, and all magnitudes.
template <class T>
std::vector<Point> points_on_a_line() {
  using Limits = std::numeric_limits<T>;
  using std::numbers::pi;
  std::vector<double> all = magnitudes<T>(12, 1);
  for (int k = -40; k <= 40; ++k) all.push_back(0.0973 * k);
  const double last_exponential = std::log(Limits::max()), last_gaussian = std::sqrt(-std::log(Limits::min()));
  for (const double x : {5.3, 8.0, 11.7, 20.5, 30.2, last_exponential - 0.3, last_exponential / 2.1, last_gaussian,
                         1.4 * last_gaussian, double{Limits::max()}, double{Limits::min()}})
    all.insert(all.end(), {x, -x});
  for (const double centre : {1.0, -1.0, 0.5, -0.5, -2.5, 2.0, pi / 2, pi, 1.4616321449683623}) {
    all.push_back(centre);
    for (const double gap : {double{Limits::epsilon()}, 3e-6, 1e-3, 0.03})
      all.insert(all.end(), {centre * (1 - gap), centre * (1 + gap)});
  }
  std::vector<Point> points;
  points.reserve(all.size());
  for (const double x : all) points.push_back({x});
  return points;
}

std::vector<Point> grid(const std::vector<std::vector<double>>& axes) {
  std::vector<Point> points{{}};
  for (const std::vector<double>& axis : axes) {
    std::vector<Point> longer;
    for (const Point& point : points) {
      for (const double x : axis) longer.emplace_back(point).push_back(x);
    }
    points = longer;
  }
  return points;
}

template <class T>
std::vector<Point> points_for(const detail::Function& function) {
  if (function.arity == 1) return points_on_a_line<T>();
  std::vector<double> wide = magnitudes<T>(3, 1);
  wide.insert(wide.end(), {0, 1, 0.3, 3, 1e-4, -70});
  if (function.name == "pown" || function.name == "rootn") return grid({wide, {-7, -2, -1, 0, 1, 2, 3, 10, 1000}});
  if (function.name.starts_with("pow")) return grid({wide, {-3, -0.7, 0, 1e-9, 0.1, 0.5, 1, 1.001, 2, 2.5, 3, 41}});
  if (function.arity == 2) return grid({wide, wide});
  if (function.arity == 4) return grid({{0, 1.3, -1e9}, {0, 0.7, 1e-9}, {0, 0.25, -3e5}, {0, -2.1, 1e-4}});
  if (function.name == "smoothstep")
    return grid({{-0.3, 0.1}, {1.7, -2.1}, {-2.0999, -1.9, -0.29999, 0.10001, 0.4, 0.7, 1.2, 1.69999, 5}});
  return grid({{0, 1.3, -1e9}, {0, 0.7, 1e-9}, {0.25, 1, -3e5}});
}

bool is_mixed(const By& by) { return by.front() != by.back(); }

/// Sets what is known of a function's singular points and of the sums in its derivatives.
template <class T>
void qualify(Subject<T>& subject) {
  const std::string& name = subject.name;
  if (name == "lgamma" || name == "tgamma") {
    // Between the poles, digamma is the difference of a logarithm and a cotangent.
    subject.terms = [name](const Point& x, const By& by) -> long double {
      if (x[0] >= 0 || (name == "lgamma" && by.size() == 2)) return 0;
      return (2 + std::log1p(-x[0])) * (name == "tgamma" ? std::fabs(std::tgammal(x[0])) : 1);
    };
    subject.is_promised = [](const Point& x, const By&) { return x[0] > 0 || x[0] != std::floor(x[0]); };
  } else if (name.starts_with("erf") || name.starts_with("sigmoid") || name == "normal_cdf" || name == "tanh" ||
             name == "softplus") {
    // Further out they are constant in any precision that MPFR can reach.
    subject.is_promised = [](const Point& x, const By&) { return std::fabs(x[0]) < 800; };
    // The third derivative of sigmoid is s' (1 - 6 s'), which has zeros.
    if (name == "sigmoid_slope")
      subject.terms = [](const Point& x, const By& by) { return by.size() == 2 ? 0.5L / (1 + std::cosh(x[0])) : 0; };
  } else if (name == "complex_quotient") {
    // A derivative of z / w is accurate as a complex number, and not in each part.
    subject.terms = [](const Point& x, const By& by) {
      const auto by_w = std::ranges::count_if(by, [](std::size_t k) { return k >= 2; });
      return (by_w == std::ssize(by) ? std::hypotl(x[0], x[1]) : 1) * std::pow(std::hypotl(x[2], x[3]), -1 - by_w);
    };
  } else if (name == "cbrt" || name == "rootn") {
    subject.is_promised = [](const Point& x, const By&) { return x[0] != 0; };
  } else if (name.starts_with("atan2") || name.starts_with("hypot")) {
    subject.is_promised = [](const Point& x, const By&) { return x[0] != 0 || x[1] > 0; };
    subject.terms = [name](const Point& x, const By& by) {
      const bool has_zeros = name == "hypot_slope" ? by.size() == 2 : name != "hypot" && is_mixed(by);
      return has_zeros ? std::pow(std::hypotl(x[0], x[1]), -2) : 0;
    };
  } else if (name == "smoothstep" || name == "mix") {
    subject.terms = [](const Point&, const By& by) { return by.size() == 2 ? 1.0L : 0.0L; };
  } else if (name.starts_with("pow")) {
    subject.is_promised = [](const Point& x, const By&) { return x[0] != 0; };
  }
}

/// The second derivatives of these are products of three factors or more, whose partial products may leave the range.
/// They are promised within the middle third of the exponents, and where a power does not underflow.
template <class T>
void limit_range(Subject<T>& subject) {
  const std::set<std::string> limited{"atan2", "atan2pi", "divide", "hypot_slope", "over", "pow", "powr", "rootn"};
  if (!limited.contains(subject.name)) return;
  const auto is_moderate = [](double x) {
    return x == 0 || std::abs(std::ilogb(x)) <= std::numeric_limits<T>::max_exponent / 3;
  };
  subject.is_promised = [=, is_regular = subject.is_promised, is_power = subject.name.starts_with("pow")](
                            const Point& x, const By& by) {
    const bool underflows = is_power && std::fabs(std::pow(x[0], x[1])) < std::numeric_limits<T>::min();
    return is_regular(x, by) && (by.size() == 1 || (std::ranges::all_of(x, is_moderate) && !underflows));
  };
}

template <class T>
void expect_accurate_rules() {
  for (const auto& [name, precise] : curved_functions()) {
    const detail::Function& function = detail::find_function(name);
    const auto real_operands = static_cast<std::size_t>(std::ranges::count(
        std::span(function.on(detail::type_of<T>).operands).first(function.arity), detail::type_of<T>));
    Subject<T> subject{name, row_named<T>(name), precise, points_for<T>(function), real_operands};
    qualify(subject);
    limit_range(subject);
    Accuracy<T>(subject).check();
  }
}

TEST(Rules, AreAccurateToSecondOrderInF32) { expect_accurate_rules<float>(); }
TEST(Rules, AreAccurateToSecondOrderInF64) { expect_accurate_rules<double>(); }

/// Each of the other rules has constant slopes between its kinks, which a difference gives exactly here.
TEST(Rules, OfPiecewiseLinearFunctionsHaveTheirSlopesAndNoCurvature) {
  const UseEngine engine(Engine::Interpreter);
  const auto curved = curved_functions();
  // The last two are curved, and tests/rng/distributions measures them.
  const std::set<std::string_view> left_out{"nan",        "stop_gradient", "moves_as",
                                            "with_slope", "gamma_draw",    "gamma_moment"};
  std::size_t tested = 0;
  for (const detail::Function& function : detail::function_table()) {
    const detail::Overload& overload = function.on(detail::Type::F64);
    if (overload.loop == nullptr || overload.result != detail::Type::F64) continue;
    if (curved.contains(std::string(function.name)) || left_out.contains(function.name)) continue;
    const Problems<double> f = row_named<double>(function.name);
    const Arrayf64 x = rows_of<double>(grid({{-7.3125, 0.5625, 5.1875}, {-2.125, 1.375, 9.25}, {-1.25, 3.75}, {0.75}}));
    for (std::size_t k = 0; k < function.arity; ++k) {
      constexpr double kStep = 0x1p-8;
      const Arrayf64 moved = x + cond(index_u32(0, 4) == k, kStep, 0.0);
      const std::vector<double> expected = ((f(moved) - f(x)) / kStep).to_vector();
      for (const Way way : kWays) {
        const Problems<double> slope = partial(way, f, k);
        EXPECT_THAT(slope(x).to_vector(), testing::Pointwise(testing::DoubleNear(1e-10), expected)) << function.name;
        for (const Way outer : kWays)
          EXPECT_THAT(partial(outer, slope, k)(x).to_vector(), testing::Each(0)) << function.name;
      }
    }
    ++tested;
  }
  EXPECT_GT(tested, 30U);
}

/// A derivative where differences cannot give it.
struct Limit {
  std::string_view name;
  Point at;
  By by;
  double expected;
};

std::vector<Limit> limits() {
  constexpr double kInf = kInfinity;
  // clang-format off
  std::vector<Limit> all{
      {"sqrt", {0}, {0}, kInf},        {"sqrt", {0}, {0, 0}, -kInf},        {"rsqrt", {0}, {0, 0}, kInf},
      {"log", {0}, {0}, kInf},         {"log", {0}, {0, 0}, -kInf},         {"log1p", {-1}, {0, 0}, -kInf},
      {"cbrt", {0}, {0}, kInf},        {"cbrt", {0}, {0, 0}, -kInf},        {"exp", {kInf}, {0, 0}, kInf},
      {"asin", {1}, {0}, kInf},        {"asin", {-1}, {0, 0}, -kInf},       {"acos", {1}, {0, 0}, -kInf},
      {"acosh", {1}, {0}, kInf},       {"acosh", {1}, {0, 0}, -kInf},       {"atanh", {1}, {0, 0}, kInf},
      {"normal_icdf", {0}, {0}, kInf}, {"normal_icdf", {0}, {0, 0}, -kInf}, {"normal_icdf", {1}, {0, 0}, kInf},
      {"lgamma", {0}, {0}, -kInf},     {"lgamma", {kInf}, {0}, kInf},       {"lgamma", {kInf}, {0, 0}, 0},
      {"cosh", {-kInf}, {0}, -kInf},   {"sinh", {-kInf}, {0, 0}, -kInf},    {"tgamma", {kInf}, {0}, kInf},
      {"rootn", {0, 1}, {0}, 1},       {"rootn", {0, 1}, {0, 0}, 0},        {"rootn", {0, 3}, {0}, kInf},
      {"rootn", {0, 2}, {0, 0}, -kInf}, {"rootn", {0, -2}, {0}, -kInf},     {"rootn", {-kInf, 3}, {0}, 0},
      {"pow", {0, 0}, {0}, 0},         {"pow", {0, 0}, {0, 0}, 0},          {"pow", {0, 0.5}, {0}, kInf},
      {"pow", {0, 1}, {0}, 1},         {"pow", {0, 1}, {0, 0}, 0},          {"pow", {0, 1}, {0, 1}, -kInf},
      {"pow", {0, 1.5}, {0, 0}, kInf}, {"pow", {0, 2}, {0}, 0},             {"pow", {0, 2}, {0, 0}, 2},
      {"pow", {0, 2}, {1}, 0},         {"pow", {0, 2}, {1, 1}, 0},          {"pow", {0, 2}, {0, 1}, 0},
      {"pow", {0, 2}, {1, 0}, 0},      {"pow", {0, 3}, {0, 0, 0}, 6},       {"pow", {0, 1}, {1, 0}, -kInf},
      {"pow", {kInf, -1}, {0}, 0},     {"pow", {kInf, -1}, {1}, 0},         {"pow", {0.5, kInf}, {0}, 0},
      {"pow", {-1, 0x1p60}, {0}, -0x1p60}, {"pown", {0, 2}, {0, 0}, 2},     {"powr", {0, 2}, {0, 0}, 2},
      {"hypot", {0, 0}, {0}, 0},       {"hypot", {-kInf, 2}, {0}, -1},      {"hypot", {kInf, 2}, {1}, 0},
      {"hypot", {kInf, 2}, {1, 1}, 0}, {"hypot", {0, 0x1p-140}, {1}, 1},    {"atan2", {0, 0}, {0}, 0},
      {"atan2", {kInf, 2}, {1}, 0},    {"atan2", {2, kInf}, {0, 1}, 0},     {"divide", {2, kInf}, {1, 1}, 0},
      {"multiply", {0, kInf}, {1}, 0}, {"multiply", {0, kInf}, {0, 1}, 1},  {"fmod", {2, kInf}, {1}, 0},
      {"remainder", {0x1.cp127, 0x1p127}, {1}, -2}, {"smoothstep", {0, 1, kInf}, {0}, 0},
      {"smoothstep", {0, 1, 1}, {2, 2}, -6},        {"smoothstep", {1, 1, 2}, {2}, 0},
      {"softplus", {kInf}, {0}, 1},    {"softplus", {kInf}, {0, 0}, 0},     {"sigmoid", {0}, {0, 0, 0}, -0.125}};
  // clang-format on
  const auto add_flat_end = [&](std::string_view name, double at) {
    all.insert(all.end(), {{name, {at}, {0}, 0}, {name, {at}, {0, 0}, 0}});
  };
  for (const char* name :
       {"sqrt", "rsqrt", "cbrt", "log", "log2", "log10", "log1p", "acosh", "asinh", "atan", "atanpi"})
    add_flat_end(name, kInf);
  for (const char* name : {"exp", "exp2", "exp10", "expm1", "softplus"}) add_flat_end(name, -kInf);
  for (const char* name : {"erf", "erfc", "normal_cdf", "tanh", "sigmoid"}) {
    for (const double at : {-kInf, -3e38, 1e3, 1e10, kInf}) add_flat_end(name, at);
  }
  return all;
}

template <class T>
void expect_limits() {
  for (const auto& [name, at, by, expected] : limits()) {
    for (unsigned ways = 0; ways < 1U << by.size(); ++ways) {
      Problems<T> f = row_named<T>(name);
      for (std::size_t n = 0; n < by.size(); ++n) f = partial(kWays.at((ways >> n) % 2), f, by[n]);
      EXPECT_EQ(f(rows_of<T>({at})).read_scalar(), expected)
          << fmt::format("{} at {} by {}, ways {:b}", name, at, by, ways);
    }
  }
}

TEST(Rules, HaveTheirLimitsAtSingularPointsAndInfinities) {
  const UseEngine engine(Engine::Interpreter);
  expect_limits<float>();
  expect_limits<double>();
}

TEST(Rules, DoNoHarmOnTheSideThatIsNotChosen) {
  const UseEngine engine(Engine::Interpreter);
  const std::vector<double> awkward{0, -1, 1, -kInfinity, kInfinity, std::nan("")};
  const Arrayf32 x = rows_of<float>(grid({awkward, awkward, awkward, awkward}));
  const Array<bool> never = make(std::vector<float>{1}) < 0;
  for (const detail::Function& function : detail::function_table()) {
    const detail::Overload& overload = function.on(detail::Type::F32);
    if (overload.loop == nullptr || overload.result != detail::Type::F32) continue;
    const Problems<float> f = [&](const Arrayf32& at) {
      return cond(never, row_named<float>(function.name)(at), 0.0F);
    };
    for (std::size_t k = 0; k < function.arity; ++k) {
      const Problems<float> slope = partial(Way::Reverse, f, k);
      EXPECT_THAT(slope(x).to_vector(), testing::Each(0)) << function.name;
      for (const Way way : kWays) EXPECT_THAT(partial(way, slope, 0)(x).to_vector(), testing::Each(0)) << function.name;
    }
  }
}

/// NaNs are made alike, since their bits are left open.
template <class T>
void expect_same_bits_of_rules() {
  std::vector<double> values = magnitudes<T>(9, 1.1);
  values.insert(values.end(), {0, 0.99, 1.46, -2.5, 9, kInfinity, std::nan("")});
  const Array<T> x = rows_of<T>(grid({values, values, {0.5, 1e38}}));
  expect_same_bits([&] {
    std::vector<Array<T>> all;
    for (const char* name : {"unit_scale", "hypot_slope", "times_quotient", "times", "scaled", "over", "moves_as"})
      all.push_back(row_named<T>(name)(x));
    for (const char* name : {"acosh", "atan2", "divide", "erf", "hypot", "lgamma", "pow", "sigmoid", "tanh"})
      all.push_back(partial(Way::Forward, row_named<T>(name), 0)(x));
    eval(all);
    const UseEngine host(Engine::Interpreter);
    const Array<T> joined = concat(all, Axis::X);
    Array<T> alike = cond(isnan(joined), T{7}, joined);
    eval(alike);
    return alike;
  });
}

TEST(Rules, GiveTheSameBitsOnBothEngines) {
  expect_same_bits_of_rules<float>();
  expect_same_bits_of_rules<double>();
}

/// The formulas are those of release 0.1, where they are accurate.
TEST(Rules, KeepTheBitsOfThePlainFormulas) {
  const UseEngine engine(Engine::Interpreter);
  using A = Arrayf32;
  const A near = reshape(index_f32(0, 199) / 107 - 0.92F, {1, 199}), far = exp(22 * near + 21);
  const auto expect_bits = [](std::string_view name, const A& at, const Problems<float>& plain) {
    const Problems<float> slope = partial(Way::Forward, row_named<float>(name), 0);
    EXPECT_EQ(slope(at).to_vector(), plain(at).to_vector()) << name;
  };
  expect_bits("asin", near, [](const A& a) { return rsqrt(1 - a * a); });
  expect_bits("atanh", near, [](const A& a) { return 1 / (1 - a * a); });
  expect_bits("tanh", near, [](const A& a) { return 1 - tanh(a) * tanh(a); });
  expect_bits("erf", 3 * near, [](const A& a) { return 2 * std::numbers::inv_sqrtpi_v<float> * exp(-(a * a)); });
  expect_bits("acosh", far, [](const A& a) { return rsqrt(a * a - 1); });
  expect_bits("atan", far, [](const A& a) { return 1 / (1 + a * a); });
  expect_bits("atan2", concat({far, reverse(far, Axis::Y)}, Axis::X), [](const A& x) {
    const A a = column(x, 0), b = column(x, 1);
    return b * (1 / (a * a + b * b));
  });
}

}  // namespace
}  // namespace steep::test
