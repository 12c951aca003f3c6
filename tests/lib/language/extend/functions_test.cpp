// Functions of users' own: their values, their kernels, their slopes and their faults.
#include <cstdlib>
#include <stdexcept>

#include "demos/option.hpp"
#include "tests/lib/language/gradient/agreement.hpp"
#include "tests/support/process.hpp"

namespace steep::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class UserFunction : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(UserFunction);
class UserFunctionOnJit : public OnJit {};

auto own_cube() {
  return define_function<double(double)>(
      "cube", "return a * a * a;", [](double a) { return a * a * a; }, [](const A& a) { return 3 * a * a; });
}

auto own_sum(const std::string& name, int term) {
  return define_function<float(float)>(name, fmt::format("return a + {};", term),
                                       [term](float a) { return a + static_cast<float>(term); });
}

/// Each is the other's slope.
A own_cosine(const A& x);
A own_sine(const A& x) {
  static const auto f =
      define_function<double(double)>("sine", "return sin(a);", [](double a) { return std::sin(a); }, own_cosine);
  return f(x);
}
A own_cosine(const A& x) {
  static const auto f = define_function<double(double)>(
      "cosine", "return cos(a);", [](double a) { return std::cos(a); }, [](const A& a) { return -own_sine(a); });
  return f(x);
}

TEST_P(UserFunction, TakesEightOperandsThatBroadcast) {
  const auto digits = define_function<int(int, int, int, int, int, int, int, int)>(
      "digits", "return ((((((a * 10 + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f) * 10 + g) * 10 + h;",
      [](auto... each) {
        int total = 0;
        ((total = total * 10 + each), ...);
        return total;
      });
  const Arrayi32 row = make({1, 2});
  expect_all(is(digits(row, 3, 4, 5, 6, 7, 8, transpose(row)), {2, 2}, {13456781, 23456781, 13456782, 23456782}),
             is(digits(1, 2, 3, 4, 5, 6, 7, 8), {12345678}), is(digits(Arrayi32(), 2, 3, 4, 5, 6, 7, 8), {}));
  expect_error<ShapeError>([&] { return digits(row, make({1, 2, 3}), 4, 5, 6, 7, 8, 9); }, "\"digits\"");
}

TEST_P(UserFunction, SeesEachTypeAsTheHostDoes) {
  const auto wraps = define_function<std::uint8_t(std::int8_t, bool, std::uint64_t)>(
      "wraps", "return a + 100 * b + (c >> 60);", [](std::int8_t a, bool b, std::uint64_t c) {
        return static_cast<std::uint8_t>(a + 100 * b + static_cast<int>(c >> 60));
      });
  const auto is_odd = define_function<bool(int)>("is_odd", "return a & 1 ? 2 : 0;", [](int a) { return (a & 1) != 0; });
  const Arrayi32 n = jumbled_array<int>(37);
  const Mask odd = is_odd(n);
  const Arrayi32 small(wraps(Array<std::int8_t>(n), odd, std::uint64_t{3} << 60));
  expect_all(is(Mask(odd == ((n & 1) != 0)), std::vector(37, true)),
             is(small - ((n + cond(odd, 103, 3)) & 255), std::vector(37, 0)));
}

TEST_P(UserFunction, RunsInLoopsViewsAndReductions) {
  const auto cube = own_cube();
  const auto run = [](const auto& f) {
    A u = scattered_numbers({21, 5});
    for (int step = 0; step < 40; ++step) u -= 0.01 * f(u);
    for_range(0, 3, [&](auto) { u -= 0.1 * f(shift(u, X, 1, Edge::Wrap)); }, u);
    return (sum(f(u)) + matmul(f(u), f(transpose(u)))(0, 0)).to_vector();
  };
  EXPECT_EQ(run(cube), run([](const A& a) { return a * a * a; }));
}

TEST_P(UserFunction, IsToldFromAnotherOfItsName) {
  const Arrayf32 x = make({1.0F, 2.0F});
  EXPECT_THAT(own_sum("f", 10)(x).to_vector(), ElementsAre(11, 12));
  EXPECT_THAT(own_sum("f", 20)(x).to_vector(), ElementsAre(21, 22));
  EXPECT_THAT((own_sum("f", 10)(x) * own_sum("f", 20)(x)).to_vector(), ElementsAre(231, 264));
}

TEST_P(UserFunction, MayHaveAnyName) {
  for (const std::string name :
       {"sin", "__kernel", "a*/ \"b\"\n#error x\\", "?\?/", "{0} %s", "J\xE2\x82\x80 \x1B[2J\xFF"}) {
    const Arrayf32 y = own_sum(name, 1)(make({1.0F}));
    EXPECT_THAT(explain(y), testing::Not(testing::AnyOf(HasSubstr("\x1B"), HasSubstr("\xFF"), HasSubstr("\n#error"))));
    EXPECT_EQ(y.read_scalar(), 2);
  }
}

TEST_P(UserFunction, IsOutsideThePromiseOfTheSameBits) {
  EXPECT_THAT(explain(own_cube()(make({2.0})) + 1),
              HasSubstr("bits: may differ between engines, because of your function \"cube\"\n"));
}

TEST(UserFunctionOnHost, RunsItsOwnHostFormBesideTheSameText) {
  const UseEngine engine(Engine::Interpreter);
  const auto with_host = [](float result) {
    return define_function<float(float)>("f", "return a;", [result](float) { return result; });
  };
  EXPECT_EQ((with_host(1)(0) + 10 * with_host(2)(0)).read_scalar(), 21);
}

TEST(UserFunctionOnHost, PassesOnAnExceptionAndLosesNothing) {
  const UseEngine engine(Engine::Interpreter);
  bool fails = true;
  const auto f = define_function<float(float)>("f", "return a;", [&](float a) {
    if (fails) throw std::domain_error("no value");
    return a;
  });
  const Arrayf32 total = sum(f(ones_f32(1 << 20)));
  expect_error<std::domain_error>([&] { return total.read_scalar(); }, "no value");
  fails = false;
  EXPECT_EQ(total.read_scalar(), 1 << 20);
}

TEST_F(UserFunctionOnJit, KeepsTheLaunchesAndBitsOfTheOptionDemo) {
  const float expected = mean(demo::payoffs({}, 4096, 100, 1)).read_scalar();
  const Stats built_in = stats();
  reset_stats();
  const auto payoff = define_function<float(float, float, float)>(
      "payoff", "return 0.5f * (fmax(0.0f, a - c) + fmax(0.0f, b - c));",
      [](float a, float b, float c) { return 0.5F * (std::fmax(0.0F, a - c) + std::fmax(0.0F, b - c)); });
  const auto [up, down] = demo::final_prices({}, 4096, 100, 1);
  EXPECT_EQ(mean(payoff(up, down, demo::Call().strike)).read_scalar(), expected);
  EXPECT_EQ(stats().launches, built_in.launches);
}

TEST_F(UserFunctionOnJit, RollsAndBuildsOnceHoweverOftenItIsDefined) {
  const auto run = [](int steps) {
    Arrayf32 x = zeros_f32(100);
    for (int step = 0; step < steps; ++step) x = own_sum("step", 1)(x);
    return x.to_vector()[99];
  };
  EXPECT_EQ(run(200), 200);
  reset_stats();
  EXPECT_EQ(run(300), 300);
  EXPECT_EQ(stats().launches, 1U);
  EXPECT_EQ(stats().kernels_built + stats().kernels_loaded, 0U);
}

TEST_F(UserFunctionOnJit, RunsInTiles) {
  const MemoryLimit limit(1 << 20);
  reset_stats();
  const std::vector<float> host(1 << 20, 2);
  EXPECT_EQ(own_sum("f", 5)(make(host)).to_vector(), std::vector<float>(host.size(), 7));
  EXPECT_GT(stats().launches, 4U);
}

TEST_F(UserFunctionOnJit, MayUseAnyWordAndEndInAComment) {
  const auto f = define_function<float(float)>(
      "f", "const double GPU = 2, INDEX = 3, T = a;\r\nreturn GPU * T + INDEX;  // done \\",
      [](float a) { return 2 * a + 3; });
  EXPECT_EQ(f(make({1.0F})).read_scalar(), 5);
}

TEST_F(UserFunctionOnJit, NamesTheLineThatDoesNotCompile) {
  const auto identity = [](float a) { return a; };
  const int line = __LINE__ + 1;
  const auto f = define_function<float(float)>("my payoff", "float b = a;\nreturn b + unknown;", identity);
  const Arrayf32 x = make({1.0F}) * 2, bad = f(x);
  for (const std::string& text : {std::string("line 2 of \"my payoff\""), std::string("return b + unknown;"),
                                  std::string("my payoff:2"), fmt::format("functions_test.cpp:{}", line)})
    expect_error<BuildError>([&] { return bad.read_scalar(); }, text);
  expect_error<BuildError>([&] { return define_function<float(float)>("g", "a * a;", identity)(x).read_scalar(); },
                           "no return statement");
  EXPECT_EQ((x + 1).read_scalar(), 3);
  const UseEngine host(Engine::Interpreter);
  EXPECT_EQ(bad.read_scalar(), 2);
}

TEST(UserFunctionErrors, NameWhatCannotBeDefined) {
  expect_error<ArgumentError>([] { return own_sum("", 1); }, "the name is empty");
  expect_error<ArgumentError>(
      [] { return define_function<int(int)>("f", std::string("return\0a;", 9), [](int a) { return a; }); },
      "null character");
}

const Scenario kOwnSum("own_sum", [] {
  const UseEngine engine(Engine::Jit);
  std::printf("answer %g\n", own_sum("f", std::stoi(std::getenv("TERM_OF_SUM")))(make({1.0F})).read_scalar());
});

TEST(UserFunctionOnDisk, IsKeyedOnItsText) {
  const Scratch folder;
  for (const bool is_warm : {false, true}) {
    for (const int term : {10, 20}) {
      const Outcome outcome =
          run(kOwnSum, {{"STEEP_CACHE_DIR", folder / "cache"}, {"TERM_OF_SUM", std::to_string(term)}});
      EXPECT_THAT(outcome.lines("answer"), ElementsAre(fmt::format("answer {}", term + 1)));
      EXPECT_EQ(outcome.stats.kernels_built, is_warm ? 0 : 1);
    }
  }
}

TEST(UserSlopes, ServeEveryModeAndOrder) {
  const auto cube = own_cube();
  const auto power = define_function<double(double, int, float)>(
      "power", "return pown(a, b) * c;", [](double a, int b, float c) { return std::pow(a, b) * c; },
      [](const A& a, const Arrayi32& b, const Arrayf32& c) { return b * pown(a, b - 1) * c; },
      [](auto...) { return 0; }, [](const A& a, const Arrayi32& b, const Arrayf32&) { return pown(a, b); });
  const auto product = define_function<double(double, double)>(
      "product", "return a * b;", std::multiplies(), [](const A&, const A& b) { return b; },
      [](const A& a, const A&) { return a; });
  const auto in_loops = [&](A u) {
    for (int step = 0; step < 30; ++step) u -= 0.01 * cube(u);
    for_range(0, 3, [&](auto) { u -= 0.1 * cube(shift(u, X, 1, Edge::Wrap)); }, u);
    return u;
  };
  STEEP_DERIVATIVES(5, product(cube(x), transpose(x)) + product(x, sum(x)));
  STEEP_DERIVATIVES(5, in_loops(x));
  for (const ArrayFunction& f : std::vector<ArrayFunction>{own_sine, [&](const A& x) { return power(x, 3, 2); }}) {
    expect_first_order(f, scattered_numbers(4));
    expect_second_order(f, scattered_numbers(4));
  }
  EXPECT_EQ(gradient([&](const Arrayf32& c) { return Arrayf32(power(2, 3, c)); }, Arrayf32(1)).by[0].read_scalar(), 8);
}

TEST_F(UserFunctionOnJit, HasAGradientInNoMoreLaunchesThanABuiltInOne) {
  const auto launches_of = [](const auto& f) {
    const auto walk = [&](const A& start) {
      A u = start * scattered_numbers(1000);
      for (int step = 0; step < 100; ++step) u -= 0.01 * f(u);
      return sum(u);
    };
    reset_stats();
    eval(gradient(walk, A(1)).by[0], derivatives(walk, A(1)).by[0]);
    return stats().launches;
  };
  EXPECT_LE(launches_of(own_cube()), launches_of([](const A& a) { return a * a * a; }));
}

TEST(UserSlopes, AreNeededOnlyOnThePathOfADerivative) {
  const auto f = own_sum("plain", 1);
  const Arrayf32 x = make({2.0F});
  const auto in_loop = [&](Arrayf32 u) {
    for_range(0, 2, [&](auto) { u = f(u); }, u);
    return u;
  };
  const std::string message = "the function \"plain\" has no slopes";
  expect_error<ArgumentError>([&] { return gradient(f, x); }, message);
  expect_error<ArgumentError>([&] { return derivatives(in_loop, x); }, message);
  const auto beside = [&](const Arrayf32& a) { return a * f(x) * f(stop_gradient(a)) * cond(f(a) > 0, 1, 0); };
  EXPECT_EQ(gradient(beside, x).by[0].read_scalar(), 9);

  // Only a second derivative passes through a slope.
  const auto g = define_function<float(float)>("g", "return a;", [](float a) { return a; }, f);
  const auto slope = [&](const Arrayf32& a) { return gradient(g, a).by[0]; };
  EXPECT_EQ(slope(x).read_scalar(), 3);
  expect_error<ArgumentError>([&] { return jvp(slope, x, x).by[0].read_scalar(); }, message);
}

TEST(UserSlopes, MustFitTheResult) {
  const auto f = define_function<float(float)>(
      "f", "return a;", [](float a) { return a; }, [](const Arrayf32&) { return ones_f32(3); });
  expect_error<ShapeError>([&] { return vjp(f, 1, ones_f32(2)); },
                           "slope 1 of \"f\" has the shape 3, but the result has 2");
}

}  // namespace
}  // namespace steep::test
