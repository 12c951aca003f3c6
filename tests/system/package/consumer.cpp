// A user's program. Every build of it must print the same.
#include <bit>
#include <iomanip>
#include <iostream>

#include "option.hpp"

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
  }
}
