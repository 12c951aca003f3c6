// The bits of every result that must be the same everywhere, on both engines.
//
// golden.inc was recorded from the interpreter of version 0.1.0. It is a format: users' stored results depend on it.
// Never regenerate it to make a test pass. Inputs come from integers, so that no maths library has a say in them.
#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tests/support/engines.hpp"

namespace steep::test {
namespace {

/// A hash of all the elements' bits, and the first element's bits.
using Digest = std::pair<std::uint64_t, std::uint64_t>;

const std::map<std::string, Digest> kGolden = {
#include "tests/release/golden.inc"
};

/// SplitMix64's output function, in which each bit of the input reaches each bit of the output.
std::uint64_t scramble(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

template <class T>
Digest digest(const Array<T>& array) {
  const std::vector<T> elements = array.to_vector();
  std::uint64_t hash = 0;
  for (const T element : elements) hash = scramble(hash ^ detail::to_bits(element));
  return {hash, detail::to_bits<T>(elements.at(0))};
}

template <class T>
std::string named(const std::string& name) {
  return fmt::format("{} {}{}", name,
                     std::is_floating_point_v<T> ? 'f'
                     : std::is_signed_v<T>       ? 'i'
                                                 : 'u',
                     8 * sizeof(T));
}

/// Numbers with full significands, of magnitude 2^low up to 2^high.
template <class T>
std::vector<T> numbers(std::size_t count, int low, int high, bool both_signs) {
  constexpr int kFraction = std::numeric_limits<T>::digits - 1;
  std::vector<T> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t significand = (scramble(3 * i) >> (64 - kFraction)) | (std::uint64_t{1} << kFraction);
    const int exponent = low + static_cast<int>(scramble(3 * i + 1) % static_cast<std::uint64_t>(high - low));
    const T magnitude = std::ldexp(static_cast<T>(significand), exponent - kFraction);
    values[i] = both_signs && scramble(3 * i + 2) % 2 == 1 ? -magnitude : magnitude;
  }
  return values;
}

/// Their sum depends on the order of the additions.
template <class T>
Array<T> terms(Shape shape) {
  return make(shape, numbers<T>(shape.size(), -8, 8, true));
}

/// Several chunks of a reduction, and part of another.
constexpr std::size_t kLong = 21001;
/// Ends within a generator's block, and within a pair of normals.
constexpr std::size_t kDraws = 1003;
constexpr std::uint64_t kSeed = 0x0123456789abcdef;

class Golden : public OnEachEngine {
 protected:
  template <class T>
  void pin(const std::string& name, const Array<T>& result) {
    handles_.push_back(result.handle());
    digests_.emplace_back(name, [result] { return digest(result); });
  }

  /// Evaluates all that is pinned together, so that the JIT builds few programs.
  void expect_golden_bits() {
    std::vector<const detail::Value*> all;
    all.reserve(handles_.size());
    for (const detail::Value& handle : handles_) all.push_back(&handle);
    reset_stats();
    detail::eval_all(all, detail::Site());
    for (const auto& [name, compute] : digests_) {
      const Digest actual = compute();
      EXPECT_TRUE(kGolden.contains(name) && kGolden.at(name) == actual)
          << fmt::format("{} has the hash {:#018x} and starts with {:#x}", name, actual.first, actual.second);
    }
    EXPECT_EQ(stats().jit_traces > 0, GetParam() == Engine::Jit);
  }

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

 private:
  std::vector<detail::Value> handles_;
  std::vector<std::pair<std::string, std::function<Digest()>>> digests_;
};
STEEP_ON_BOTH_ENGINES(Golden);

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

}  // namespace
}  // namespace steep::test
