// The program around black_scholes.hpp.
#include "black_scholes.hpp"

#include "demo.hpp"

int main(int argc, char** argv) {
  using namespace steep;
  std::size_t count = 1 << 22;
  return demo::Demo("black_scholes", "Prices many calls by formula. The first has spot 60, strike 65 and 3 months.")
      .size("options", count, "How many options")
      .run(argc, argv, [&] {
        const Arrayf32 along = index_f32(0, count) / count;
        const Arrayf32 spot = 60 + 10 * along, strike = 65 - 10 * along, years = 0.25f + 2 * along;
        eval(spot, strike, years);
        demo::report("2.1334, the first price", [&] {
          const Arrayf32 prices = demo::call_prices(spot, strike, years);
          eval(prices);
          return prices[0].read_scalar();
        });
      });
}
