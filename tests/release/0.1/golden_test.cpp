// The bits of draws, functions, reductions, products and saved files.
#include "golden.hpp"

#include <fstream>
#include <iterator>

#include "scratch.hpp"

namespace golden {
namespace {

/// Ends within a generator's block, and within a pair of normals.
constexpr std::size_t kDraws = 1003;
constexpr std::uint64_t kSeed = 0x0123456789abcdef;

class Golden : public Pinning {
 protected:
  /// Both halves of the seed and of the draw number count.
  template <class T>
  static RNG<T> generator(RNGVariant variant) {
    RNG<T> rng(variant, kSeed);
    rng.seek(0x500000007);
    return rng;
  }

  template <class Real, class Signed>
  void pin_draws(RNGVariant variant, const std::string& name) {
    RNG<Real> reals = generator<Real>(variant);
    pin(named<Real>(name + " uniform"), rng_uniform_make(reals, kDraws));
    pin(named<Real>(name + " ranged"), rng_uniform_make(reals, kDraws, -0.3, 1.7));
    pin(named<Real>(name + " normal"), rng_normal_make(reals, kDraws));
    pin(named<Real>(name + " exponential"), rng_exponential_make(reals, kDraws, 0.7));
    pin(named<Real>(name + " bernoulli"), rng_bernoulli_make(reals, kDraws, 0.3));
    using Unsigned = std::make_unsigned_t<Signed>;
    RNG<Unsigned> words = generator<Unsigned>(variant);
    pin(named<Unsigned>(name + " uniform"), rng_uniform_make(words, kDraws));
    RNG<Signed> integers = generator<Signed>(variant);
    pin(named<Signed>(name + " integer"),
        rng_integer_make(integers, kDraws, -7, std::numeric_limits<Signed>::max() / 3));
  }

  template <class T>
  void pin_sobol_points() {
    for (const std::size_t dimension : {1U, 3666U}) {
      pin(named<T>(fmt::format("sobol {}", dimension)), Sobol().uniform<T>(dimension, kDraws));
      pin(named<T>(fmt::format("scrambled sobol {}", dimension)), Sobol(kSeed).uniform<T>(dimension, kDraws));
    }
  }

  /// The arguments reach overflow, subnormal results and both tails.
  template <class T>
  void pin_functions() {
    using Limits = std::numeric_limits<T>;
    const auto within = [](int low, int high, bool both_signs) {
      return make(numbers<T>(kLong, low, high, both_signs));
    };
    pin(named<T>("exp"), exp(within(-10, sizeof(T) == 4 ? 7 : 10, true)));
    pin(named<T>("log"), log(within(Limits::min_exponent - 1, Limits::max_exponent, false)));
    pin(named<T>("log near 1"), log(within(-1, 1, false)));
    pin(named<T>("erf"), erf(within(-10, 3, true)));
    pin(named<T>("erfc"), erfc(within(-10, 5, true)));
    pin(named<T>("normal_cdf"), normal_cdf(within(-10, 6, true)));
    pin(named<T>("normal_icdf"), normal_icdf(within(-6, 0, false)));
    pin(named<T>("normal_icdf tail"), normal_icdf(within(Limits::min_exponent - 1, -6, false)));
  }

  /// `axis` is one Axis, or nothing.
  template <class T, class... OneAxis>
  void pin_reductions(const std::string& how, Shape shape, OneAxis... axis) {
    const Array<T> a = terms<T>(shape);
    pin(named<T>("sum " + how), sum(a, axis...));
    pin(named<T>("product " + how), product(1 + a / 4096, axis...));
    pin(named<T>("mean " + how), mean(a, axis...));
    pin(named<T>("variance " + how), variance(a, axis...));
    pin(named<T>("stddev " + how), stddev(a, axis...));
    pin(named<T>("norm " + how), norm(a, axis...));
    pin(named<T>("min " + how), min(a, axis...));
    pin(named<T>("max " + how), max(a, axis...));
    pin(named<T>("argmin " + how), argmin(a, axis...));
    pin(named<T>("argmax " + how), argmax(a, axis...));
    pin(named<T>("any_of " + how), any_of(a > 255.97, axis...));
    pin(named<T>("all_of " + how), all_of(a > -255.97, axis...));
  }

  template <class T>
  void pin_products() {
    const Array<T> vector = make(numbers<T>(kLong, -2, 2, false));
    pin(named<T>("dot_product"), dot_product(terms<T>(kLong), vector));
    pin(named<T>("dense matvec"), matmul(terms<T>({kLong, 5}), vector));
    // Row r has r^2 entries, from none to more than a chunk.
    std::vector<typename SparseMatrix<T>::Triplet> entries;
    const std::vector<T> values = numbers<T>(kLong, -8, 8, true);
    for (std::size_t row = 0; row < 72; ++row) {
      for (std::size_t k = 0; k < row * row; ++k) entries.push_back({row, 4 * k + row, values[k + row]});
    }
    pin(named<T>("sparse matvec"), matmul(SparseMatrix<T>::from_triplets(72, kLong, entries), vector));
  }

  /// The other ways to multiply by a vector, and a sparse matrix by a dense one.
  template <class T>
  void pin_other_products() {
    const auto vector = [](Shape shape) { return make(shape, numbers<T>(shape.size(), -2, 2, false)); };
    pin(named<T>("short matvec"), matmul(terms<T>({7, 300}), vector(7)));
    pin(named<T>("transposed matvec"), matmul(transpose(terms<T>({37, 2500})), vector(2500)));
    pin(named<T>("matrix by column"), matmul(terms<T>({1500, 9}), vector({1, 1500})));
    pin(named<T>("row by matrix"), matmul(vector(1500), terms<T>({9, 1500})));
    pin(named<T>("batch of matvecs"), matmul(terms<T>({70, 9, 1, 3}), vector({70, 1, 1, 3})));
    pin(named<T>("scaled matvec"), matmul(terms<T>({70, 9}), vector(70), terms<T>(9), 0.3, -1.7));
    pin(named<T>("outer"), outer(terms<T>(9), vector(11)));

    // One row needs two levels of blocks, and some are empty.
    std::vector<typename SparseMatrix<T>::Triplet> entries;
    const std::vector<T> values = numbers<T>(kLong, -8, 8, true);
    for (std::size_t row = 0; row < 100; ++row) {
      const std::size_t length = row == 41 ? 4500 : row % 9 * (row % 23);
      for (std::size_t k = 0; k < length; ++k) entries.push_back({row, k + 3 * row, values[k + row]});
    }
    const auto matrix = SparseMatrix<T>::from_triplets(100, 5000, entries);
    pin(named<T>("uneven sparse matvec"), matmul(matrix, vector(5000)));
    pin(named<T>("sparse by dense"), matmul(matrix, vector({6, 5000})));
  }

  template <class T>
  void pin_remainders() {
    std::vector<T> dividends(kDraws), divisors(kDraws);
    if constexpr (std::is_floating_point_v<T>) {
      dividends = numbers<T>(kDraws, -20, 60, true);
      divisors = numbers<T>(kDraws, -9, 22, true);
    } else {
      for (std::size_t i = 0; i < kDraws; ++i) {
        dividends[i] = static_cast<T>(scramble(i));
        // Small ones include 0, and -1 for a signed type.
        divisors[i] = static_cast<T>(static_cast<T>(scramble(i + kDraws)) >> i % (8 * sizeof(T)));
      }
    }
    pin(named<T>("remainder"), make(dividends) % reverse(make(divisors)));
  }

  template <class T>
  void pin_roots() {
    using Limits = std::numeric_limits<T>;
    const Array<T> a = make(numbers<T>(kLong, Limits::min_exponent - 1, Limits::max_exponent, false));
    pin(named<T>("sqrt"), sqrt(a));
    pin(named<T>("rsqrt"), rsqrt(a));
  }
};
GOLDEN_ON_BOTH_ENGINES(Golden);

TEST_P(Golden, DrawsAndSobolPointsKeepTheirBits) {
  for (const auto& [variant, name] : {std::pair{RNG_PHILOX, "philox"}, std::pair{RNG_THREEFRY, "threefry"}}) {
    pin_draws<float, std::int32_t>(variant, name);
    pin_draws<double, std::int64_t>(variant, name);
  }
  pin_sobol_points<float>();
  pin_sobol_points<double>();
  expect_golden_bits();
}

TEST_P(Golden, ExactFunctionsKeepTheirBits) {
  pin_functions<float>();
  pin_functions<double>();
  expect_golden_bits();
}

TEST_P(Golden, ReductionsKeepTheirBits) {
  pin_reductions<float>("whole", {kLong, 1, 1, 4});
  pin_reductions<double>("whole", {kLong, 1, 1, 4});
  pin_reductions<double>("along x", {kLong, 5}, Axis::X);
  pin_reductions<float>("along y", {5, kLong}, Axis::Y);
  expect_golden_bits();
}

TEST_P(Golden, ScansAndMatrixVectorProductsKeepTheirBits) {
  pin("cumsum f32", cumsum(terms<float>(kLong)));
  pin("cumsum f64", cumsum(terms<double>(kLong)));
  pin("cumsum along y f32", cumsum(terms<float>({3, kLong}), Axis::Y));
  pin_products<float>();
  pin_products<double>();
  expect_golden_bits();
}

TEST_P(Golden, EveryFormOfProductWithAFixedOrderKeepsItsBits) {
  pin_other_products<float>();
  pin_other_products<double>();
  expect_golden_bits();
}

TEST_P(Golden, RemaindersAndRootsKeepTheirBits) {
  pin_remainders<float>();
  pin_remainders<double>();
  pin_remainders<std::int32_t>();
  pin_remainders<std::uint32_t>();
  pin_remainders<std::int64_t>();
  pin_remainders<std::uint64_t>();
  pin_roots<float>();
  pin_roots<double>();
  expect_golden_bits();
}

TEST_P(Golden, QuantilesKeepTheirBits) {
  const Arrayf32 a = terms<float>({kDraws, 1, 1, 2});
  pin("quantiles f32", concat({quantile(a, 0.123), quantile(a, 0.975)}, Axis::X));
  expect_golden_bits();
}

TEST(GoldenFiles, ASavedArrayKeepsItsBytes) {
  const auto expect_bytes = [](const std::string& name, const auto& array) {
    const ScratchFile file("golden.npy");
    save_npy(file.path, array);
    std::ifstream saved(file.path, std::ios::binary);
    expect_recorded(name, std::vector<char>(std::istreambuf_iterator<char>(saved), {}));
  };
  expect_bytes("saved vector f32", terms<float>(5));
  expect_bytes("saved batch f64", terms<double>({2, 3, 1, 4}));
  expect_bytes("saved matrix i64", index_i64(0, 3, 2) - 1);
  expect_bytes("saved mask", index_u32(0, 3) > 1);
}

}  // namespace
}  // namespace golden
