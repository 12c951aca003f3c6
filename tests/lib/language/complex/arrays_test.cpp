// Complex arrays in the rest of the language: making, reading, views, writes, reductions, products and loops.
#include <Eigen/Dense>
#include <iomanip>
#include <numeric>
#include <steep/all.hpp>

#include "tests/lib/language/complex/numbers.hpp"
#include "tests/support/scratch.hpp"

namespace steep::test {
namespace {

using Numbers = std::vector<C>;

static_assert(std::same_as<decltype(Arrayc64() * C()), Arrayc64>);
static_assert(std::same_as<decltype(Arrayf32() * kI), Arrayc64>);
static_assert(std::same_as<decltype(Arrayc64() + Arrayf64()), Arrayc128>);
static_assert(std::same_as<decltype(Arrayi32() / Arrayc64()), Arrayc64>);
static_assert(std::convertible_to<Arrayi32, CA> && !std::constructible_from<Arrayf64, CA>);

TEST(ComplexArrays, AreMadeAndReadWithTheirPartsSideBySide) {
  Numbers first{{1, 2}, {3, 4}}, second{{5, 6}, {7, 8}}, head(1);
  const CA z = CA::make1(2, {first.data(), second.data()});
  EXPECT_EQ(real(z).to_vector(), (std::vector<double>{1, 3, 5, 7}));
  EXPECT_EQ(imag(z).to_vector(), (std::vector<double>{2, 4, 6, 8}));
  conj(z).read1({second.data(), first.data()}, sizeof(C));
  EXPECT_EQ(first, (Numbers{{5, -6}, {3, 4}}));
  z.read1(head.data(), sizeof(C));
  EXPECT_EQ(head[0], C(1, 2));
  EXPECT_EQ((CA::full(2, kI) + CA::index(0, 2) + CA::ones(2)).to_vector(), (Numbers{{1, 1}, {2, 1}}));
  EXPECT_EQ(CA().to_vector(), Numbers());
  expect_error<ShapeError>([&] { z.read1(head.data(), 8); }, "has 4 elements of 16 bytes");
  expect_error<ShapeError>([&] { return z.read_scalar(); }, "reads exactly 1 element");
  expect_error<ShapeError>([&] { return z * CA::ones(3); }, "multiply");
}

TEST(ComplexArrays, MixWithRealArraysAndHostNumbers) {
  const CA z = make<C>({{1, 2}, {-3, 4}});
  const Arrayf64 x = make({2.0, 5.0});
  EXPECT_EQ((x - z).to_vector(), (Numbers{{1, -2}, {8, -4}}));
  EXPECT_EQ((z / 2 + x * kI).to_vector(), (Numbers{{0.5, 3}, {-1.5, 7}}));
  EXPECT_EQ((25 / z).to_vector(), (Numbers{{5, -10}, {-3, -4}}));
  EXPECT_EQ(cond(x > 3, z, 1).to_vector(), (Numbers{{1, 0}, {-3, 4}}));
  EXPECT_EQ((z == C(1, 2)).to_vector(), (std::vector{true, false}));
  EXPECT_EQ((z != 1).to_vector(), (std::vector{true, true}));
  expect_near(polar(abs(z), arg(z)), z.to_vector());
  // A real factor has no imaginary 0 to meet an infinity.
  EXPECT_EQ((2 * CA(C(kInf, 1))).read_scalar(), C(kInf, 2));
}

class ComplexArraysOnEngines : public OnEachEngine {};
STEEP_ON_BOTH_ENGINES(ComplexArraysOnEngines);

TEST_P(ComplexArraysOnEngines, HaveViewsAndWrites) {
  CA z = make<C>({3, 2}, {{0, 1}, {2, 3}, {4, 5}, {6, 7}, {8, 9}, {10, 11}});
  const CA moved = reverse(transpose(z)), padded = pad(z(Range{}, 1), Axis::X, 1, 0);
  z(0, 0) = kI * 9.0;
  z(Range{1}, 1) *= kI;
  z[make({1, 1})] += make<C>({{1, 0}, {0, 1}});
  eval(z, moved, padded);
  EXPECT_EQ(moved.to_vector(), (Numbers{{6, 7}, {0, 1}, {8, 9}, {2, 3}, {10, 11}, {4, 5}}));
  EXPECT_EQ(padded.to_vector(), (Numbers{0, {6, 7}, {8, 9}, {10, 11}}));
  EXPECT_EQ(z.to_vector(), (Numbers{{0, 9}, {3, 4}, {4, 5}, {6, 7}, {-9, 8}, {-11, 10}}));
  expect_error<IndexError>([&] { return imag(gather(z, make({6}))).to_vector(); }, "6");
}

TEST_P(ComplexArraysOnEngines, HaveReductionsAndScans) {
  const CA z = jumbled_complex({13, 2}) / 32;
  const Numbers all = z.to_vector();
  const std::span row = std::span(all).first(13);
  Numbers sums(13), products(13);
  std::partial_sum(row.begin(), row.end(), sums.begin());
  std::partial_sum(row.begin(), row.end(), products.begin(), std::multiplies());
  double squares = 0, deviations = 0;
  for (const C each : row) {
    squares += std::norm(each);
    deviations += std::norm(each - sums.back() / 13.0);
  }
  const auto top = [](const CA& a) { return a.slice(Axis::Y, 0, 1); };
  const std::vector<CA> found{top(cumsum(z)),  top(cumprod(z)), top(mean(z, Axis::X)),
                              product(top(z)), norm(top(z)),    top(variance(z, Axis::X)),
                              sum(z)};
  eval(found);
  const UseEngine engine(Engine::Interpreter);
  sums.insert(sums.end(), products.begin(), products.end());
  sums.insert(sums.end(), {sums[12] / 13.0, products.back(), std::sqrt(squares), deviations / 12,
                           std::accumulate(all.begin(), all.end(), C())});
  expect_near(concat(found, Axis::X), sums);
  EXPECT_EQ(product(CA()).read_scalar(), C(1));
}

TEST_P(ComplexArraysOnEngines, AreConvolvedInterpolatedAndFiltered) {
  const Arrayf64 x = make({1.0, 2.0, 3.0}), real_taps = make({1.0, -1.0});
  const CA z = make_complex(1, x), taps = make_complex(real_taps, 2);
  const CA both = convolve(z, taps), by_real = convolve(z, real_taps), of_real = convolve(x, taps, Edge::Wrap);
  const CA between = interp(make({1.5}), x, z);
  eval(both, by_real, of_real, between);
  EXPECT_EQ(both.to_vector(), (Numbers{{-1, 3}, {-6, 5}, {-10, 5}}));
  EXPECT_EQ(by_real.to_vector(), (Numbers{{1, 1}, {0, 1}, {0, 1}}));
  EXPECT_EQ(of_real.to_vector(), (Numbers{{-2, 8}, {1, 6}, {1, 10}}));
  EXPECT_EQ(between.read_scalar(), C(1, 1.5));
  EXPECT_EQ(filter(z, x > 1).to_vector(), (Numbers{{1, 2}, {1, 3}}));
  EXPECT_THAT(nonzero(z - z[1]).to_vector(), testing::ElementsAre(0, 2));
}

TEST_P(ComplexArraysOnEngines, MultiplyAsEigensMatricesDo) {
  const Eigen::MatrixXcd a = Eigen::MatrixXcd::Random(5, 7), b = Eigen::MatrixXcd::Random(7, 3);
  Eigen::MatrixXcd found(5, 3), by_real(5, 3);
  const CA product = matmul(make(a), make(b)), real_product = matmul(real(make(a)), make(b));
  eval(product, real_product);
  product.read(found);
  real_product.read(by_real);
  EXPECT_TRUE(found.isApprox(a.lazyProduct(b), 1e-14));
  EXPECT_TRUE(by_real.isApprox(a.real().lazyProduct(b), 1e-14));
}

TEST_P(ComplexArraysOnEngines, AreTheStateOfLoops) {
  const Numbers points{{0.3, 0.6}, {-1, 0.4}, {2, 2}};
  const CA c = make(points);
  CA z = 0;
  Arrayi32 steps = 0;
  while_loop([&] { return abs(z) < 2; }, [&] { z = z * z + c, steps += 1; }, z, steps);
  std::vector<CA> pair{c, 1};
  for_range(0, 3, [&](auto) { pair = {pair[1] * kI, pair[0]}; }, pair);
  eval(z, steps, pair[0]);
  for (std::size_t k = 0; k < points.size(); ++k) {
    C expected = 0;
    int count = 0;
    for (; std::abs(expected) < 2; ++count) expected = expected * expected + points[k];
    EXPECT_EQ(z.to_vector()[k], expected);
    EXPECT_EQ(steps.to_vector()[k], count);
  }
  EXPECT_EQ(pair[0].to_vector(), Numbers(3, -1));
}

class ComplexOnJit : public OnJit {};

TEST_F(ComplexOnJit, BothPartsOfAnExpressionTakeOneKernel) {
  const Arrayc64 z = jumbled_complex<float>(1000);
  EXPECT_EQ((exp(z / 50) * conj(z) + 1).to_vector().size(), 1000U);
  EXPECT_EQ(stats().launches, 1U);
}

TEST_F(ComplexOnJit, AnInlineKernelSeesPairsOfNumbers) {
  constexpr const char* kSource = R"(
    __kernel void turn(__global float2* z, __global const float2* w, float2 k) {
      const int i = get_global_id(0);
      z[i] = (float2)(-z[i].y, z[i].x) + w[i] + k;
    })";
  using Number = std::complex<float>;
  Arrayc64 z = make<Number>({1, 2}, {{1, 2}, {3, 4}});
  const Arrayc64 before = z;
  CL(kSource) << z << 10 * before << Number(100, 200);
  EXPECT_EQ(z.shape(), Shape(1, 2));
  EXPECT_EQ(z.to_vector(), (std::vector<Number>{{108, 221}, {126, 243}}));
  EXPECT_EQ(before.to_vector()[0], Number(1, 2));
  CA wide = before;
  expect_error<ArgumentError>([&] { CL(kSource) << wide << before << Number(); }, "points to float");
}

TEST(ComplexArrays, PrintEachElementAsASum) {
  const CA z = make<C>({{1.5, -2}, {0, 0.25}});
  EXPECT_EQ((std::ostringstream() << z).str(), "[1.5-2i, 0+0.25i]");
  EXPECT_EQ(fmt::format("{:5.1f}", z), "[  1.5 -2.0i,   0.0 +0.2i]");
}

TEST(ComplexArrays, GoThroughNumPysFiles) {
  const Scratch folder;
  const Arrayc64 z = jumbled_complex<float>({3, 2});
  save_npy(folder / "z.npy", z);
  const std::string file = read_file(folder / "z.npy");
  EXPECT_THAT(file, testing::HasSubstr("{'descr': '<c8', 'fortran_order': False, 'shape': (2, 3), }"));
  EXPECT_EQ(file.substr(128), std::string(reinterpret_cast<const char*>(z.to_vector().data()), 48));
  EXPECT_EQ(load_npy<C>(folder / "z.npy").to_vector(), CA(z).to_vector());
  expect_error<FileError>([&] { return load_npy<float>(folder / "z.npy"); }, "the elements are complex");

  // The same bytes in the other order, of both kinds.
  std::string other = file;
  other.replace(other.find("'<c8', 'fortran_order': False"), 29, "'>c8', 'fortran_order': True ");
  for (auto part = other.begin() + 128; part != other.end(); part += 4) std::reverse(part, part + 4);
  write_file(folder / "other.npy", other);
  EXPECT_EQ(load_npy<C>(folder / "other.npy").to_vector(), CA(transpose(reshape(z, {2, 3}))).to_vector());

  save_npy(folder / "x.npy", make({1, 2}));
  EXPECT_EQ(load_npy<C>(folder / "x.npy").to_vector(), (Numbers{1, 2}));
}

}  // namespace
}  // namespace steep::test
