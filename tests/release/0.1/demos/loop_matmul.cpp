// The program around loop_matmul.hpp.
#include "loop_matmul.hpp"

#include "demo.hpp"

int main(int argc, char** argv) {
  using namespace steep;
  std::size_t order = 500;
  return demo::Demo("loop_matmul", "Multiplies two matrices with a loop nest in C++.")
      .size("size", order, "Rows of each matrix")
      .run(argc, argv, [&] {
        // Small whole numbers make every order of summation exact.
        RNGf32 rng;
        const Arrayf32 a = floor(rng_uniform_make(rng, order, order, -4, 5));
        const Arrayf32 b = floor(rng_uniform_make(rng, order, order, -4, 5));
        const double known = dot_product(cast<double>(sum(a, Axis::Y)), transpose(sum(b, Axis::X))).read_scalar();
        demo::report(fmt::format("{}, the sum of the product, from the sums of a's columns and b's rows", known), [&] {
          const Arrayf32 c = demo::loop_product(a, b);
          eval(c);
          return sum(cast<double>(c)).read_scalar();
        });
      });
}
