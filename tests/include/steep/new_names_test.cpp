// Uses each public name that is newer than the last release, so that none can change its signature unnoticed.
#include <gmock/gmock.h>

#include <steep/all.hpp>
#include <type_traits>

// Outside Steep's namespace, as a user's program is.
namespace {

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
}

TEST(NewNames, Numeric) {
  using namespace steep;
  using testing::ElementsAre;
  const Arrayi16 a = make<std::int16_t>({3, 0, 3});
  const Arrayf64 x = make({0.0, 2.0});
  static_assert(std::is_same_v<decltype(Arrayi8() + Arrayu8() + Arrayu16()), Arrayi32>);
  static_assert(std::is_same_v<decltype(sigmoid(x) + softplus(x)), Arrayf64>);
  EXPECT_EQ(permute(repeat(pad(a, Axis::X, 1, 0, Edge::Wrap), Axis::X, 2), {Axis::Y, Axis::X}).shape(), Shape(1, 8));
  EXPECT_THAT((cumprod(a) + cummin(a, Axis::X) + cummax(a)).to_vector(), ElementsAre(9, 3, 3));
  EXPECT_THAT((searchsorted(x, x) + interp(x / 2, x, x) + convolve(x, make({2.0}))).to_vector(), ElementsAre(0, 6));
  EXPECT_THAT((filter(a, a > 0) + nonzero(a) + unique(a)).to_vector(), ElementsAre(3, 8));
  EXPECT_THAT((sum(x, {Axis::X, Axis::Y}) + quantile(x, 0.5, Axis::X)).to_vector(), ElementsAre(3));
  EXPECT_THAT((quantile(x, {0.0, 1.0}, Axis::X) + histogram(x, x, 2, 0, 2)).to_vector(), ElementsAre(0, 4));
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
  EXPECT_EQ(second.items.size(), 1U);
}

TEST(NewNames, Extensions) {
  using namespace steep;
  const auto cube = define_function<float(float)>(
      "cube", "return a * a * a;", [](float a) { return a * a * a; }, [](const Arrayf32& a) { return 3 * a * a; });
  const auto doubled = with_gradient(cube, [](auto weights, auto, auto) { return 2 * weights; });
  const UseRewrite rule([](const Arrayf32& x) { return x * x * x; }, doubled);
  EXPECT_EQ(gradient([&](auto x) { return cube(x) + x * x * x; }, Arrayf32(2)).by[0].read_scalar(), 14);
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
}

}  // namespace
