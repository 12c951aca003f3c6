// Fourier transforms in the rest of the language, and their kernels.
#include <steep/all.hpp>

#include "tests/lib/language/complex/numbers.hpp"
#include "tests/lib/language/gradient/agreement.hpp"

namespace steep::test {
namespace {

/// By the definition, as a product with a matrix.
CA by_definition(const CA& z, Axis axis) {
  const std::size_t n = z.shape()[axis];
  const A angle = -2 * std::numbers::pi / static_cast<double>(n) * (A::index(0, n) * A::index(1, 1, n) % n);
  CA sum = 0;
  for (std::size_t j = 0; j < n; ++j) {
    Shape along;
    along[axis] = n;
    sum += z.slice(axis, j, j + 1) * reshape(polar(1, angle.slice(Y, j, j + 1)), along);
  }
  return sum;
}

TEST(Fft, RunsAlongAnyAxesWithNumPysSignsAndScaling) {
  const UseEngine engine(Engine::Interpreter);
  EXPECT_EQ(fft(make({1, 2, 3, 4})).to_vector(), (std::vector<C>{10, {-2, 2}, -2, {-2, -2}}));
  const CA z = jumbled_complex({5, 37, 4, 6});
  for (const Axis axis : {X, Y, Z, Axis::Batch}) expect_near(fft(z, axis), by_definition(z, axis).to_vector(), 1e-12);
  expect_near(fft(z, {Axis::Batch, X}), by_definition(by_definition(z, X), Axis::Batch).to_vector(), 1e-12);
  expect_near(ifft(fft(z, {X, Y, Z}), {Z, X, Y}), z.to_vector());

  const CA half = rfft(real(z), {Y, X});
  EXPECT_EQ(half.shape(), Shape(5, 19, 4, 6));
  expect_near(half, fft(real(z), {X, Y}).slice(Y, 0, 19).to_vector(), 1e-12);
  expect_near(irfft(half, 37, {Y, X}), CA(real(z)).to_vector());
}

TEST(Fft, IrfftIgnoresTheImaginaryPartsOfTheEnds) {
  EXPECT_EQ(irfft(make<C>({{10, kNan}, {-2, 2}, {-2, 7}}), 4).to_vector(), (std::vector<double>{1, 2, 3, 4}));
}

TEST(Fft, RefusesLengthsThatDoNotSuit) {
  const CA z = CA::ones(4, 3);
  expect_error<ShapeError>([] { return fft(CA::ones(0, 3)); }, "fft: the width is 0");
  expect_error<ShapeError>([] { return rfft(A::ones(3, 0), Y); }, "rfft: the height is 0");
  expect_error<ShapeError>([&] { return irfft(z, 0); }, "irfft: the width is 0");
  expect_error<ShapeError>([&] { return irfft(z, 8); }, "a length of 8 needs a width of 5, but the shape is 4 x 3");
  expect_error<ShapeError>([] { return fft(CA::ones(std::size_t{1} << 32)); }, "the limit is 4294967295");
  expect_error<ArgumentError>([&] { return ifft(z, {Y, Y}); }, "ifft: the axes list the height twice");
  EXPECT_EQ(rfft(A::ones(6, 0)).shape(), Shape(4, 0));
  expect_error<IndexError>([&] { return fft(gather(z, make({0, 12}))).to_vector(); }, "12");
}

/// Each case is a kernel of its own, so they are all evaluated together.
template <class Compute>
void expect_same_parts(Compute compute) {
  std::array<std::vector<std::vector<std::uint64_t>>, 2> bits;
  for (const Engine engine : {Engine::Interpreter, Engine::Jit}) {
    const UseEngine scope(engine);
    const auto results = compute();
    eval(results);
    for (const auto& z : results) {
      auto& own = bits[engine == Engine::Jit ? 1 : 0].emplace_back();
      for (const auto each : z.to_vector())
        own.insert(own.end(), {detail::to_bits(each.real()), detail::to_bits(each.imag())});
    }
  }
  for (std::size_t k = 0; k < bits[0].size(); ++k) EXPECT_TRUE(bits[0][k] == bits[1][k]) << "in case " << k;
}

TEST(FftKernels, HaveTheInterpretersBitsForRows) {
  expect_same_parts([] {
    const auto z = jumbled_complex<float>;
    return std::vector<Arrayc64>{fft(z({1024, 19}, 0)),    fft(z({1000, 3, 1, 2}, 0)), ifft(z({7, 300}, 0)),
                                 fft(z({2 * 19, 5}, 0)),   fft(z({101, 17}, 0)),       rfft(real(z({96, 33}, 0))),
                                 irfft(z({23, 20}, 0), 45)};
  });
}

TEST(FftKernels, HaveTheInterpretersBitsAlongOtherAxes) {
  expect_same_parts([] {
    const CA z = jumbled_complex({21, 64, 3, 2});
    return std::vector<CA>{fft(z, Y), rfft(real(z), Axis::Batch), irfft(z, 5, Z),
                           rfft(real(jumbled_complex({1, 1, 1, 20})), Axis::Batch),
                           irfft(jumbled_complex({3, 321}), 640, Y)};
  });
}

TEST(FftKernels, HaveTheInterpretersBitsForLongLines) {
  expect_same_parts([] {
    const auto z = jumbled_complex<float>;
    return std::vector<Arrayc64>{fft(z({1 << 17, 2}, 0)), rfft(real(z(3 * 5 * 5 * 5 * 5 * 5 * 8, 0))),
                                 irfft(z(4097, 0), 8192)};
  });
}

TEST(FftKernels, HaveTheSameBitsWhateverTheAxis) {
  const UseEngine engine(Engine::Interpreter);
  const CA z = jumbled_complex({2048, 3}) / 7;
  EXPECT_EQ(transpose(fft(transpose(z), Y)).to_vector(), fft(z).to_vector());
}

class FftOnJit : public OnJit {};

TEST_F(FftOnJit, AFilterTakesOneKernelForEachTransformAndStoresOnlyTheSpectrum) {
  const auto filtered = [](std::size_t rows) {
    const Arrayf32 traces = jumbled_array<float>({256, rows});
    return 2 * irfft(rfft(traces - 1) * jumbled_complex<float>(129), 256) + traces;
  };
  eval(filtered(400));
  EXPECT_EQ(stats().launches, 2U);
  // The traces, the spectrum, the result, and a CPU's scratch memory.
  EXPECT_LT(peak_bytes(), 4U * 256 * 400 * sizeof(float));
  const std::uint64_t built = stats().kernels_built, uploads = stats().uploads;
  eval(filtered(77));
  EXPECT_EQ(stats().kernels_built, built);
  EXPECT_EQ(stats().uploads - uploads, 3U) << "the twiddles stay on the device";
}

TEST_F(FftOnJit, ASpectrumThatIsHeldIsComputedOnce) {
  const CA spectrum = fft(jumbled_complex(64)), other = fft(jumbled_complex(64, 1));
  eval(abs(spectrum), real(other));
  EXPECT_THAT(explain(arg(spectrum), imag(other)), testing::Not(testing::HasSubstr("fft")));
}

TEST_F(FftOnJit, SplitStepsHaveTheSameBitsInALoopOfAnyKind) {
  const CA start = jumbled_complex(64) / 50, drift = polar(1, A::index(0, 64) / 9);
  const auto step = [&](const CA& psi) { return ifft(fft(psi * polar(1, abs(psi))) * drift); };
  const auto host_loop = [&] {
    CA psi = start;
    for (int k = 0; k < 12; ++k) psi = step(psi);
    return psi;
  };
  CA psi = start;
  for_range(0, 12, [&](auto) { psi = step(psi); }, psi);
  const std::vector<C> looped = psi.to_vector();
  EXPECT_LE(stats().launches, 12U * 2 + 2);
  EXPECT_EQ(host_loop().to_vector(), looped);
  const UseEngine engine(Engine::Interpreter);
  EXPECT_EQ(host_loop().to_vector(), looped);
}

TEST_F(FftOnJit, RowsThatDoNotFitTheDeviceRunInTiles) {
  const Arrayf32 traces = jumbled_array<float>({64, 4096, 1, 3});
  constexpr std::size_t kLimit = 1 << 20;
  const MemoryLimit limit(kLimit);
  expect_same_bits([&] { return irfft(rfft(traces) * kI, 64); });
  EXPECT_LE(peak_bytes(), kLimit);
}

TEST(FftDerivatives, AgreeInBothModesAndToSecondOrder) {
  STEEP_DERIVATIVES(Shape(6, 2), abs(fft(make_complex(x, x * x))));
  STEEP_DERIVATIVES(Shape(2, 5), irfft(pow(rfft(x, Y), 2), 5, Y));
  const auto prime = [](const A& x) { return imag(rfft(x)) / 9; };
  expect_first_order(prime, scattered_numbers(37));
  expect_second_order(prime, scattered_numbers(37));
  const auto in_loop = [](A x) {
    for_range(0, 5, [&](auto) { x = sin(real(ifft(fft(x) * kI + 1))); }, x);
    return x;
  };
  expect_first_order(in_loop, scattered_numbers(8) * 1);
}

TEST_F(FftOnJit, AGradientTakesOneTransformForEachOfTheFunctions) {
  const auto power = [](const CA& z) { return sum(pow(abs(fft(z)), 4)); };
  const std::string plan = explain(gradient(power, jumbled_complex({16, 3})).by[0]);
  std::size_t transforms = 0;
  for (std::size_t at = 0; (at = plan.find("Fourier transform", at + 1)) != std::string::npos;) ++transforms;
  EXPECT_EQ(transforms, 2U) << plan;
}

}  // namespace
}  // namespace steep::test
