// Which numbers gamma and Poisson draws give, and that nothing but their place in the stream and their parameters
// counts.
#include <steep/distributions.hpp>

#include "in_tiles.hpp"
#include "tests/release/0.1/golden.hpp"
#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

class DrawStreams : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(DrawStreams);

// From the papers' formulas, in 60 digits with mpmath, on the words that docs/monte-carlo.md describes.
TEST_P(DrawStreams, AreThoseOfThePublishedMethods) {
  const Arrayf64 k = make({0.25, 0.75, 1.0, 1.0, 1.0, 1.0, 2.5, 100.0, 0x1p20, 0x1p80});
  const Arrayf64 mean = make({0.0, 0.5, 3.0, 9.5, 10.0, 10.0, 10.0, 10.0, 77.25, 1e6, 1e15, 9e18});
  const std::vector<long double> gammas{1.294803965476970494L,    0.03481535079175639982L, 2.756689097528601745L,
                                        7.209063100039646479L,    2.527704033397349014L,   2.716326034566839898L,
                                        1.54332442472796137L,     89.02963470684114155L,   1047028.337164734918L,
                                        1.208925819613139485e+24L};
  RNGf32 single(42);
  RNGf64 twice(42);
  const Arrayf32 in_f32 = rng_gamma_make(single, k.shape(), k);
  const Arrayf64 in_f64 = rng_gamma_make(twice, k.shape(), k);
  expect_all(is_near(in_f32, gammas, 16), is_near(in_f64, gammas, 16),
             is(rng_poisson_make(single, mean.shape(), mean),
                {0, 0, 0, 11, 8, 11, 10, 9, 95, 1000302, 999999992169158, 9000000002921298766}));
}

template <class T>
std::uint64_t hash_of(const Array<T>& array) {
  std::uint64_t hash = 0;
  for (const T element : array.to_vector()) hash = golden::scramble(hash ^ detail::to_bits(element));
  return hash;
}

// Users' stored results depend on these. Never change one to make a test pass. Neighbours take different branches.
TEST_P(DrawStreams, HaveTheirGoldenBits) {
  const Arrayf64 parameter = make(golden::numbers<double>(20'000, -12, 12, false));
  const Arrayf64 huge = make(golden::numbers<double>(20'000, 0, 61, false));
  RNGf32 single(1);
  RNGf64 twice(1);
  const Shape shape = parameter.shape();
  EXPECT_EQ(hash_of(rng_gamma_make(single, shape, parameter)), 0x96af2c33f99e12beU);
  EXPECT_EQ(hash_of(rng_gamma_make(single, shape, huge)), 0xf4d7f41669795700U);
  EXPECT_EQ(hash_of(rng_gamma_make(twice, shape, parameter)), 0x73516ffb51ea45a0U);
  EXPECT_EQ(hash_of(rng_gamma_make(twice, shape, huge)), 0x68afb5dba7ecda88U);
  EXPECT_EQ(hash_of(rng_poisson_make(single, shape, parameter)), 0x54d257380120819aU);
  EXPECT_EQ(hash_of(rng_poisson_make(twice, shape, huge)), 0x626ecc3338ddf21eU);
}

TEST_P(DrawStreams, GiveNanMinusOneOrFalseForEachBadElement) {
  const Arrayf32 bad = make({-1.0F, kNan, kInf, -kInf}), zero = make({0.0F, -0.0F, 0.0F, 0.0F});
  const Values<float> nans(4, kNan);
  RNGf32 rng;
  expect_all(is(rng_gamma_make(rng, {4, 2}, concat({bad, zero}, Axis::Y)), {4, 2}, Values<float>(8, kNan)),
             is(rng_gamma_make(rng, 4, 2, bad), nans),
             is(rng_exponential_make(rng, 4, make({-1.0, 0.0, 1e-39, HUGE_VAL})), nans),
             is(rng_poisson_make(rng, 4, make({-1.0F, kNan, kInf, 9.21e18F})), {-1, -1, -1, -1}),
             is(rng_bernoulli_make(rng, 4, make({-1.0F, kNan, 1.001F, 1.0F})), {false, false, false, true}));
}

/// Four draws, each weighted so that none can hide another.
template <class Parameter>
Arrayf64 each_draw(RNGf32& rng, Shape shape, const Parameter& p) {
  Arrayf64 total = rng_gamma_make(rng, shape, p, p);
  total += 1e3 * Arrayf64(rng_exponential_make(rng, shape, p));
  total += 1e6 * rng_bernoulli_make(rng, shape, p);
  return total + 1e7 * rng_poisson_make(rng, shape, p);
}

TEST(DrawParameters, GiveTheBitsOfANumberWhenAnArrayHoldsIt) {
  const UseEngine engine(Engine::Interpreter);
  const auto drawn = [](const auto& p) {
    RNGf32 rng(RNG_THREEFRY, 3);
    const Arrayf64 total = each_draw(rng, {50, 3}, p);
    EXPECT_EQ(rng.position(), 4U);
    return total.to_vector();
  };
  EXPECT_EQ(drawn(Arrayf64::full({1, 3}, 0.3)), drawn(0.3));
  EXPECT_EQ(drawn(Arrayf32::full({50, 3}, 0.3F)), drawn(0.3F));
  EXPECT_EQ(drawn(Arrayi32(1)), drawn(1));
}

TEST(DrawParameters, OfOneElementChangeNoOther) {
  const UseEngine engine(Engine::Interpreter);
  RNGf32 mixed(3), small(3), large(3);
  const Mask is_odd = index_u32(0, 99) % 2 == 1;
  EXPECT_EQ(each_draw(mixed, 99, cond(is_odd, 0.25, 1.0)).to_vector(),
            cond(is_odd, each_draw(small, 99, 0.25), each_draw(large, 500, 1.0).slice(Axis::X, 0, 99)).to_vector());
}

// As <steep/mpi.hpp> takes a process's part of a draw.
TEST(DrawParameters, GoWithAPartOfAStream) {
  const UseEngine engine(Engine::Interpreter);
  const Arrayf32 p = (index_f32(0, 99) + 1) / 100;
  RNGf32 whole(3), part(3);
  part.stream().first = 37;
  EXPECT_EQ(each_draw(part, 62, p.slice(Axis::X, 37, 99)).to_vector(),
            each_draw(whole, 99, p).slice(Axis::X, 37, 99).to_vector());
}

TEST(DrawParameters, ThatAreBadThrowAndTakeNoDraw) {
  RNGf32 rng;
  const Arrayf32 wide = ones_f32(6);
  expect_error<ArgumentError>([&] { return rng_gamma_make(rng, 5, 0); },
                              "rng_gamma_make: k is 0, but must be positive");
  expect_error<ArgumentError>([&] { return rng_gamma_make(rng, 5, 1e-60); },
                              "k is 1e-60, but must be positive and finite in f32");
  expect_error<ArgumentError>([&] { return rng_gamma_make(rng, 5, 1, 1e60); }, "the scale is 1e+60");
  expect_error<ArgumentError>([&] { return rng_gamma_make(rng, 6, wide, -2); }, "the scale is -2");
  expect_error<ArgumentError>([&] { return rng_poisson_make(rng, 5, NAN); }, "rng_poisson_make: the mean is nan");
  expect_error<ArgumentError>([&] { return rng_poisson_make(rng, 5, -1); }, "the mean is -1");
  expect_error<ArgumentError>([&] { return rng_poisson_make(rng, 5, 1e19); }, "not from 0 to 9.2e+18");
  expect_error<ShapeError>([&] { return rng_gamma_make(rng, 1, wide); }, "rng_gamma_make: k has the shape");
  expect_error<ShapeError>([&] { return rng_poisson_make(rng, 5, wide); }, "the mean has the shape");
  expect_error<ShapeError>([&] { return rng_exponential_make(rng, 5, wide); }, "the rate has the shape");
  expect_error<ShapeError>([&] { return rng_bernoulli_make(rng, 5, wide); }, "the probability has the shape");
  EXPECT_EQ(rng.position(), 0U);
}

TEST(DrawParameters, MayBeEmptyAndPassOnTheirIndexErrors) {
  const UseEngine engine(Engine::Interpreter);
  RNGf32 rng;
  EXPECT_EQ(each_draw(rng, {0, 3}, Arrayf32::full({0, 3}, 1)).shape(), Shape(0, 3));
  const Arrayf32 faulty = gather(make({0.5F}), make({0, 1}));
  EXPECT_THROW(rng_gamma_make(rng, 2, faulty).to_vector(), IndexError);
  EXPECT_THROW(rng_poisson_make(rng, 2, faulty).to_vector(), IndexError);
}

TEST(DrawParameters, MoveAnExponentialButNeitherACountNorAMask) {
  const UseEngine engine(Engine::Interpreter);
  const auto waits = [](const Arrayf64& rate) {
    RNGf64 rng;
    return rng_exponential_make(rng, 9, rate);
  };
  const auto counts = [](const Arrayf64& mean) {
    RNGf64 rng;
    return Arrayf64(rng_poisson_make(rng, 9, mean)) + rng_bernoulli_make(rng, 9, mean);
  };
  EXPECT_EQ(derivatives(waits, Arrayf64(4)).by[0].to_vector(), (-waits(4) / 4).to_vector());
  EXPECT_THAT(derivatives(counts, Arrayf64(0.5)).by[0].to_vector(), testing::Each(0));
}

class DrawsInLoops : public OnJit {};

/// The exact step of a square-root diffusion: a gamma draw whose shape is a Poisson draw.
Arrayf32 square_root_step(RNGf32& rng, const Arrayf32& v) {
  return rng_gamma_make(rng, 300, 0.6F + Arrayf32(rng_poisson_make(rng, 300, 20 * v)), 0.05);
}

TEST_F(DrawsInLoops, RollIntoOneKernelWithTheInterpretersBits) {
  const auto path = [](int steps) {
    RNGf32 rng(8);
    Arrayf32 v = Arrayf32::full(300, 0.4F);
    for (int step = 0; step < steps; ++step) v = square_root_step(rng, v);
    return v;
  };
  for (const int steps : {12, 40}) expect_same_bits([&] { return path(steps); });
  EXPECT_EQ(stats().launches, 2U);
  EXPECT_EQ(stats().kernels_built, 1U);

  RNGf32 counted(8), tested(8);
  Arrayf32 v = 0.4F, w = 0.4F;
  Arrayi32 done = 0;
  for_range(0, 12, [&](auto) { v = square_root_step(counted, v); }, v);
  while_loop([&] { return done < 12; }, [&] { w = square_root_step(tested, w), done += 1; }, w, done);
  const std::vector<float> expected = path(12).to_vector();
  expect_all(is(v, expected), is(w, expected));
}

TEST_F(InTiles, DrawsKeepTheirBits) {
  const Arrayf32 p = make(golden::numbers<float>(100'003, -4, 5, false));
  expect_same_bits_in_tiles([&] {
    RNGf32 rng(9);
    return each_draw(rng, p.shape(), p);
  });
}

}  // namespace
}  // namespace steep::test
