// Uses each public name that is newer than the last release, so that none can change its signature unnoticed.
#include <gmock/gmock.h>

#include <array>
#include <complex>
#include <cstdint>
#include <optional>
#include <steep/all.hpp>
#include <type_traits>
#include <vector>

#ifdef STEEP_TEST_MPI
#include <steep/mpi.hpp>

// Only tests/mpi can run it.
static_assert(requires(steep::Arrayf32 (*f)(steep::Arrayf32, steep::Arrayf32), steep::mpi::Partition paths) {
  steep::mpi::gradient(f, paths, steep::Arrayf32(1), 0.5).by[1];
});
#endif

// Outside Steep's namespace, as a user's program is.
namespace {

TEST(NewNames, Range) {
  using namespace steep;
  using testing::ElementsAre;
  constexpr Range kAll, kRest(1), kInner(1, -1), kEven(0, -1, 2);
  static_assert(!std::is_convertible_v<int, Range>);
  static_assert(std::is_same_v<decltype(Range::end), std::optional<std::int64_t>>);
  static_assert(kAll.begin == 0 && !kAll.end && kRest.begin == 1 && !kRest.end);
  static_assert(kInner.end == -1 && kInner.step == 1 && kEven.step == 2);

  Arrayi32 u = zeros_i32(4, 2);
  u(kInner, kRest) = 5;
  u(kEven) += 1;
  for_range(0, 2, [&](auto row) { u(kAll, row) *= 2; }, u);
  EXPECT_THAT(u.to_vector(), ElementsAre(2, 0, 2, 0, 2, 10, 12, 0));
  EXPECT_EQ(u(kRest, 1).shape(), Shape(3));
}

TEST(NewNames, ContainersAsLoopState) {
  using namespace steep;
  std::vector<Arrayi32> list{Arrayi32(1), Arrayi32(2)};
  std::array<Arrayi32, 2> pair{Arrayi32(0), Arrayi32(0)};
  const auto add = [&] {
    list[0] += list[1];
    pair[1] += 1;
  };
  for_range(0, 3, [&](auto) { add(); }, list, pair);
  while_loop([&] { return pair[1] < 5; }, add, list, pair);
  EXPECT_EQ(list[0].read_scalar(), 11);
  EXPECT_EQ(pair[1].read_scalar(), 5);
}

TEST(NewNames, NarrowIntegers) {
  using namespace steep;
  static_assert(std::is_same_v<Arrayi8, Array<std::int8_t>> && std::is_same_v<Arrayu8, Array<std::uint8_t>>);
  static_assert(std::is_same_v<Arrayi16, Array<std::int16_t>> && std::is_same_v<Arrayu16, Array<std::uint16_t>>);
  static_assert(std::is_same_v<decltype(Arrayi8() + Arrayu8()), Arrayi32>);
  static_assert(std::is_same_v<decltype(Arrayi16() * Arrayu16()), Arrayi32>);
  static_assert(std::is_same_v<decltype(sum(Arrayu8())), Arrayi64>);
  EXPECT_EQ(sum(make<std::uint8_t>({200, 200})).read_scalar(), 400);
}

TEST(NewNames, ReductionsOverAListOfAxes) {
  using namespace steep;
  using testing::ElementsAre;
  const Arrayf64 a = make<double>({2, 2}, {1, 1, 1, 5});
  const auto both = {Axis::X, Axis::Y};
  const auto row = [](const auto&... each) { return std::vector{static_cast<double>(each.read_scalar())...}; };
  EXPECT_THAT(row(sum(a, both), product(a, both), mean(a, both), min(a, both), max(a, both)),
              ElementsAre(8, 5, 2, 1, 5));
  EXPECT_THAT(row(variance(a, both), stddev(a, both), norm(a - 1, both)),
              testing::Pointwise(testing::DoubleEq(), {4.0, 2.0, 4.0}));
  EXPECT_THAT(row(argmin(a, both), argmax(a, both), any_of(a > 1, both), all_of(a > 1, both)), ElementsAre(0, 3, 1, 0));
}

TEST(NewNames, Gradient) {
  using namespace steep;
  using testing::ElementsAre;
  const Arrayf32 x = make({1.0F, 2.0F});
  const auto scaled = [](const Arrayf32& a, const Arrayf32& factor) { return a * factor; };
  const Derivatives<float> whole = gradient([&](auto a, auto factor) { return sum(scaled(a, factor)); }, x, 3);
  const Derivatives<float> back = vjp(scaled, x, x, 3);
  const Derivatives<float> forth = jvp([&](auto a) { return scaled(a, stop_gradient(a)); }, x, x);
  static_assert(std::is_same_v<decltype(stop_gradient(Mask())), Mask>);
  EXPECT_THAT(whole.by[0].to_vector(), ElementsAre(3, 3));
  EXPECT_THAT(back.by[1].to_vector(), ElementsAre(5));
  EXPECT_THAT(forth.by[0].to_vector(), ElementsAre(1, 4));
}

TEST(NewNames, ComplexAndFft) {
  using namespace steep;
  using testing::ElementsAre;
  using Number = std::complex<float>;
  const Arrayf32 x = make({1.0F, 2.0F});
  const Arrayc64 z = make_complex(x, x);
  const Arrayc128 wide = z;
  static_assert(std::is_same_v<decltype(polar(abs(wide), arg(wide))), ComplexArray<double>>);
  EXPECT_THAT((real(z) + imag(conj(z))).to_vector(), ElementsAre(0, 0));
  EXPECT_THAT(ifft(fft(z, Axis::X), {Axis::X, Axis::Y}).to_vector(), ElementsAre(Number(1, 1), Number(2, 2)));
  EXPECT_THAT(irfft(rfft(x, {Axis::X}), 2, Axis::X).to_vector(), ElementsAre(1, 2));
  EXPECT_THAT(ifft(fft(z, {Axis::X, Axis::Y}), Axis::X).to_vector(), ElementsAre(Number(1, 1), Number(2, 2)));
  EXPECT_THAT(irfft(rfft(x, Axis::X), 2, {Axis::X, Axis::Y}).to_vector(), ElementsAre(1, 2));
  static_assert(std::is_same_v<decltype(ifft(fft(z))), Arrayc64> &&
                std::is_same_v<decltype(irfft(rfft(x), 2)), Arrayf32>);
}

TEST(NewNames, ComplexArithmetic) {
  using namespace steep;
  using Number = std::complex<double>;
  static_assert(std::is_same_v<Arrayc64, Array<std::complex<float>>> && std::is_same_v<Arrayc128, Array<Number>>);
  const Number w(0.3, 0.4);
  const Arrayc128 z = make_complex(Arrayf64(0.3), Arrayf64(0.4));
  EXPECT_TRUE((z == w && z != conj(z)).read_scalar());

  const auto expect_like_std = [&](auto f) { EXPECT_LT(std::abs(f(z).read_scalar() - f(w)), 1e-13); };
  expect_like_std([](auto a) { return (a + a) * a / (a - conj(a)); });
  expect_like_std([](auto a) { return exp(a) + log(a) + log10(a) + sqrt(a) + pow(a, a); });
  expect_like_std([](auto a) { return sin(a) + cos(a) + tan(a) + asin(a) + acos(a) + atan(a); });
  expect_like_std([](auto a) { return sinh(a) + cosh(a) + tanh(a) + asinh(a) + acosh(a) + atanh(a); });
}

TEST(NewNames, Numeric) {
  using namespace steep;
  using testing::ElementsAre;
  const Arrayi16 a = make<std::int16_t>({3, 0, 3});
  const Arrayf64 x = make({0.0, 2.0});
  static_assert(std::is_same_v<decltype(sigmoid(x) + softplus(x)), Arrayf64>);
  EXPECT_EQ(permute(repeat(pad(a, Axis::X, 1, 0, Edge::Wrap), Axis::X, 2), {Axis::Y, Axis::X}).shape(), Shape(1, 8));
  EXPECT_THAT((cumprod(a) + cummin(a, Axis::X) + cummax(a)).to_vector(), ElementsAre(9, 3, 3));
  EXPECT_THAT((searchsorted(x, x) + interp(x / 2, x, x) + convolve(x, make({2.0}))).to_vector(), ElementsAre(0, 6));
  EXPECT_THAT((filter(a, a > 0) + nonzero(a) + unique(a)).to_vector(), ElementsAre(3, 8));
  EXPECT_THAT((sum(x, {Axis::X, Axis::Y}) + quantile(x, 0.5, Axis::X)).to_vector(), ElementsAre(3));
  EXPECT_THAT((quantile(x, {0.0, 1.0}, Axis::X) + histogram(x, x, 2, 0, 2)).to_vector(), ElementsAre(0, 4));
  EXPECT_THAT(pad(x, Axis::X, 0, 1).to_vector(), ElementsAre(0, 2, 0));
  EXPECT_THAT(convolve(x, make({1.0, 1.0, 1.0}), Edge::Clamp).to_vector(), ElementsAre(2, 4));
  EXPECT_THAT((cumprod(a, Axis::X) + cummin(a) + cummax(a, Axis::X)).to_vector(), ElementsAre(9, 3, 3));
}

TEST(NewNames, Dense) {
  using namespace steep;
  using testing::ElementsAre;
  const Arrayf32 a = make<float>({2, 2}, {4, 0, 0, 16}), b = make({4.0F, 32.0F});
  static_assert(std::is_base_of_v<Error, NumericError>);
  EXPECT_THAT(cholesky(a).to_vector(), ElementsAre(2, 0, 0, 4));
  EXPECT_THAT((solve(a, b) + least_squares(a, b)).to_vector(), ElementsAre(2, 4));
  EXPECT_THAT((solve_triangular(a, b, Triangle::Lower) + solve_triangular(a, b, Triangle::Upper)).to_vector(),
              ElementsAre(2, 4));
  EXPECT_THAT(solve_tridiagonal(0 * b, b, 0 * b, b, Axis::X).to_vector(), ElementsAre(1, 1));
  EXPECT_THAT(solve_tridiagonal(0, 2, 0, b).to_vector(), ElementsAre(2, 16));
}

TEST(NewNames, SparseSolvers) {
  using namespace steep;
  using testing::ElementsAre;
  const auto pattern = SparseMatrix<double>::from_triplets(2, 2, {{0, 0, 1}, {1, 1, 2}});
  const SparseMatrix<double> a = transpose(pattern.with_values(2 * pattern.values()));
  const Arrayf64 b = make({2.0, 8.0});
  const Operator<double> cycle = multigrid(a, MultigridOptions<double>{});
  const Solution<double> first = bicgstab(a, b, {.preconditioned_residual = true});
  const Solution<double> second = gmres(a, b, {.preconditioner = cycle}, 30);
  EXPECT_THAT(round(first.x + second.x).to_vector(), ElementsAre(2, 4));
  ASSERT_EQ(second.items.size(), 1U);
  const Solution<double>::Item item = second.items[0];
  EXPECT_TRUE(item.converged);
  EXPECT_EQ(item.iterations, second.iterations);
  EXPECT_EQ(item.residual, second.residual);
  EXPECT_EQ(item.status, SolveStatus::Converged);
}

TEST(NewNames, KrylovSolversTakeDenseMatricesAndCallables) {
  using namespace steep;
  const Arrayf64 dense = make<double>({2, 2}, {2, 1, 0, 4}), b = make({4.0, 8.0});
  const auto apply = [&](const Arrayf64& p) { return matmul(dense, p); };
  for (const auto& solution : {bicgstab(dense, b), bicgstab(apply, b), gmres(dense, b), gmres(apply, b, {}, 2)})
    EXPECT_THAT(round(solution.x).to_vector(), testing::ElementsAre(1, 2));
}

TEST(NewNames, NewOptionsAndStatusesComeLast) {
  using namespace steep;
  static_assert(SolveStatus::NotFinite < SolveStatus::Breakdown && SolveStatus::Breakdown < SolveStatus::Stalled);
  const SolveOptions<float> options{.on_iteration = {}, .preconditioned_residual = true};
  EXPECT_TRUE(options.preconditioned_residual);
  EXPECT_FALSE(SolveOptions<float>().preconditioned_residual);
}

TEST(NewNames, MultigridOptions) {
  using namespace steep;
  const auto a = SparseMatrix<float>::from_triplets(2, 2, {{0, 0, 1}, {1, 1, 2}});
  const MultigridOptions<float> options{.near_null = {ones_f32(2)},
                                        .unknowns_per_node = 1,
                                        .coordinates = {},
                                        .smoother_degree = 2,
                                        .strength_threshold = 0.5,
                                        .coarsest_size = 100};
  EXPECT_EQ(multigrid(a, options)(ones_f32(2)).shape(), Shape(2));
  EXPECT_EQ(multigrid(a)(ones_f32(2)).shape(), Shape(2));
}

TEST(NewNames, Extensions) {
  using namespace steep;
  const auto cube = define_function<float(float)>(
      "cube", "return a * a * a;", [](float a) { return a * a * a; }, [](const Arrayf32& a) { return 3 * a * a; });
  const auto doubled = with_gradient(cube, [](auto weights, auto, auto) { return 2 * weights; });
  const UseRewrite rule([](const Arrayf32& x) { return x * x * x; }, doubled);
  EXPECT_EQ(gradient([&](auto x) { return cube(x) + x * x * x; }, Arrayf32(2)).by[0].read_scalar(), 14);
  const auto without_slopes =
      define_function<int(int, int)>("difference", "return a - b;", [](int a, int b) { return a - b; });
  EXPECT_EQ(without_slopes(Arrayi32(5), 3).read_scalar(), 2);
}

TEST(NewNames, Distributions) {
  using namespace steep;
  RNGf32 rng;
  const Arrayf32 half = make({0.5F, 0.5F});
  const Arrayf32 gamma = rng_gamma_make(rng, 2, half, 2), waits = rng_exponential_make(rng, 2, half);
  const Arrayi64 counts = rng_poisson_make(rng, 2, 3.5);
  const Mask heads = rng_bernoulli_make(rng, 2, half);
  EXPECT_EQ(rng.position(), 4U);
  EXPECT_EQ(brownian_bridge(gamma + waits + counts + heads, Axis::X).shape(), Shape(2));
  static_assert(std::is_same_v<decltype(rng_gamma_make(rng, 2, 0.5) + rng_gamma_make(rng, 2, 0.5, half)), Arrayf32>);
  static_assert(std::is_same_v<decltype(rng_poisson_make(rng, 2, half)), Arrayi64>);
}

}  // namespace
