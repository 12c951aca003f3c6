// A user's program. Every build of it must print the same.
#include <bit>
#include <iomanip>
#include <iostream>
#include <steep/all.hpp>

#include "option.hpp"

namespace {

/// Something from each header that <steep/steep.hpp> leaves out. Every result is a whole number.
void use_further_headers() {
  using namespace steep;
  const Arrayf64 x = make({3.0, 1.0, 2.0, 2.0});
  const auto A = SparseMatrix<double>::from_triplets(4, 4, {{0, 0, 1}, {1, 1, 1}, {2, 2, 2}, {3, 3, 2}});
  const auto twice = define_function<double(double)>("twice", "return a + a;", [](double a) { return a + a; });
  RNGf32 rng;
  std::cout << "further:";
  for (const Arrayf64& result :
       {x(Range{1, 3}), gradient([](const Arrayf64& a) { return sum(a * a); }, x).by[0], real(fft(x)),
        solve(make<double>({2, 2}, {2, 0, 0, 1}), make({4.0, 5.0})), Arrayf64(argsort(x)),
        bicgstab(A, x, {.preconditioner = multigrid(A)}).x, twice(x), Arrayf64(rng_poisson_make(rng, 4, 0) + 1)}) {
    std::cout << ' ' << rint(sum(result)).read_scalar();
  }
  std::cout << '\n';
}

}  // namespace

int main() {
  using namespace steep;
  for (const Engine engine : {Engine::Interpreter, Engine::Jit}) {
    const UseEngine scope(engine);
    // With -ffast-math the process flushes denormals, and the compiler takes there to be no NaN and no -0.
    const auto bits = [](std::uint32_t word) { return std::bit_cast<float>(word); };
    const Arrayf32 x = make({bits(1), bits(0x00400000), bits(0x80000000), bits(0x7f800000), bits(0xc2c80000), 0.1F});
    const Arrayf32 results = concat({x * bits(0x00000003) + x / 3, exp(x), sqrt(abs(x)), min(x, 0),
                                     sum(x.slice(Axis::X, 0, 3)), x + 1e-40, Arrayf32(isnan(x + -x))},
                                    Axis::X);
    std::cout << "bits:" << std::hex;
    for (const float result : results.to_vector()) std::cout << ' ' << std::bit_cast<std::uint32_t>(result);
    // This needs the embedded kernels and Random123's headers.
    std::cout << "\noption: " << std::setprecision(9) << demo::price({}, 50'000, 20, 0).read_scalar() << '\n';
    std::cout << "product: " << sum(matmul(ones_f32(300, 20), ones_f32(100, 300))).read_scalar() << '\n';
    use_further_headers();
  }
}
