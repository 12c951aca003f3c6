// The error of the transforms beside FFTW's. The interpreter stands for both engines, which have the same bits.
#include <steep/fft.hpp>

#include "tests/lib/language/fft/fftw.hpp"
#include "tests/support/checks.hpp"

namespace steep::test {
namespace {

/// Steep's error over FFTW's, on enough rows that neither depends much on chance.
template <class T>
double error_beside_fftw(std::size_t length) {
  constexpr std::size_t kLeastElements = 2048;
  const Shape shape(length, (kLeastElements - 1) / length + 1);
  const Line<T> rows = random_line<T>(shape.size());
  const Line<long double> exact = exact_transform(rows, length);
  const double ours = relative_error(fft(make(shape, rows)).to_vector(), exact);
  return ours == 0 ? 0 : ours / relative_error(by_fftw(rows, length), exact);
}

template <class T>
void expect_within_twice_fftw(const std::vector<std::size_t>& lengths) {
  const UseEngine engine(Engine::Interpreter);
  std::pair<double, std::size_t> worst{};
  for (const std::size_t length : lengths) {
    const double ratio = error_beside_fftw<T>(length);
    EXPECT_LE(ratio, 2) << "for the length " << length;
    worst = std::max(worst, {ratio, length});
  }
  fmt::print("The worst ratio is {:.2f}, for the length {}\n", worst.first, worst.second);
}

TEST(FftAccuracy, IsWithinTwiceFftwsForEveryLengthTo1024) {
  std::vector<std::size_t> lengths(1024);
  std::iota(lengths.begin(), lengths.end(), 1);
  expect_within_twice_fftw<float>(lengths);
  expect_within_twice_fftw<double>(lengths);
}

TEST(FftAccuracy, IsWithinTwiceFftwsForLargeLengths) {
  // Powers of 2, 3, 10 and 31, a large factor, and two primes of which FFTW takes the first by Rader's algorithm.
  const std::vector<std::size_t> lengths{1 << 20, 177'147, 1'000'000, 29'791, 37 << 12, 65'537, 100'003};
  expect_within_twice_fftw<float>(lengths);
  expect_within_twice_fftw<double>(lengths);
}

TEST(FftAccuracy, OfTheInverseAndTheRealTransformsIsAFewRoundings) {
  const UseEngine engine(Engine::Interpreter);
  constexpr double kMost = 2.5 * std::numeric_limits<double>::epsilon();
  for (const std::size_t length : {1U, 2U, 3U, 8U, 30U, 37U, 74U, 375U, 1009U, 1024U}) {
    SCOPED_TRACE(length);
    Line<double> line = random_line<double>(length);
    Line<long double> exact = exact_transform(line, length, FFTW_BACKWARD);
    for (auto& each : exact) each /= static_cast<long double>(length);
    EXPECT_LE(relative_error(ifft(make(line)).to_vector(), exact), kMost);

    for (auto& each : line) each.imag(0);
    exact = exact_transform(line, length);
    exact.resize(length / 2 + 1);
    EXPECT_LE(relative_error(rfft(real(make(line))).to_vector(), exact), kMost);
    const Arrayc128 back = irfft(make(Line<double>(exact.begin(), exact.end())), length);
    EXPECT_LE(relative_error(back.to_vector(), {line.begin(), line.end()}), kMost);
  }
}

}  // namespace
}  // namespace steep::test
