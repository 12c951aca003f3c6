// The program around exotics.hpp.
#include "exotics.hpp"

#include "demo.hpp"

namespace {

template <class T>
void price_all(std::size_t paths, std::uint64_t seed) {
  using namespace demo;
  const PhiloxNormals<T> normals(paths, seed);
  show("geometric Asian call", estimate(asian(normals)), kAsianPrice);
  // Few of its paths pay, so it needs more of them.
  show("down-and-in call", estimate(down_and_in(PhiloxNormals<T>(4 * paths, seed))), kBarrierPrice);
  show("call on the better of two", estimate(best_of_two(normals)), kBestOfTwoPrice);
  show("Heston call", estimate(heston(normals)), kHestonPrice);
}

}  // namespace

int main(int argc, char** argv) {
  return demo::run_monte_carlo("exotics", "Prices Asian, barrier, two-asset and Heston calls.", 1 << 22,
                               price_all<float>, price_all<double>, argc, argv);
}
