// Generates draws whose parameters are arrays, and Brownian bridges.
#include <steep/distributions.hpp>

#include "program.hpp"

namespace steep::fuzz {
namespace {

template <class T>
struct Draw {
  const char* source;
  Any (*apply)(RNG<T>& rng, const Array<T>& a);
};

#define STEEP_DRAW(...) {#__VA_ARGS__, [](RNG<T>& rng, const Array<T>& a) -> Any { return __VA_ARGS__; }}

// The first ones have good parameters, and are smooth in them but for jumps. A gamma draw's derivative by k is that of
// its quantile, which no difference of draws gives.
constexpr std::size_t kSmoothDraws = 5;
template <class T>
const Draw<T> kDraws[] = {STEEP_DRAW(rng_gamma_make(rng, a.shape(), 0.7, 1 + sigmoid(a))),
                          STEEP_DRAW(rng_exponential_make(rng, a.shape(), 1 + sigmoid(a))),
                          STEEP_DRAW(rng_bernoulli_make(rng, a.shape(), sigmoid(a))),
                          STEEP_DRAW(rng_poisson_make(rng, a.shape(), 3 * sigmoid(a))),
                          STEEP_DRAW(a* rng_gamma_make(rng, a.shape(), 4.5, 0.25)),
                          STEEP_DRAW(rng_gamma_make(rng, a.shape(), a)),
                          STEEP_DRAW(rng_gamma_make(rng, a.shape(), 0.01 + a * a, a)),
                          STEEP_DRAW(rng_exponential_make(rng, a.shape(), a)),
                          STEEP_DRAW(rng_bernoulli_make(rng, a.shape(), a)),
                          STEEP_DRAW(rng_poisson_make(rng, a.shape(), 10 * a)),
                          STEEP_DRAW(rng_poisson_make(rng, a.shape(), 25))};

}  // namespace

Term Program::drawn_with(const Term& parameter) {
  const Term a = as_real(parameter);
  const std::size_t choice = dice_.below(call_ != nullptr ? kSmoothDraws : std::size(kDraws<float>));
  return map_real(
      a, fmt::format("({} with a = {})", kDraws<float>[choice].source, a.source),
      [&]<class T>(const Array<T>& x) { return kDraws<T>[choice].apply(std::get<RNG<T>>(generators_), x); });
}

Term Program::bridged(const Term& normals) {
  const Term a = as_real(normals);
  const Axis axis = random_axis(a.shape());
  return map_real(a, fmt::format("brownian_bridge({}, {})", a.source, text(axis)),
                  [&](const auto& x) { return brownian_bridge(x, axis); });
}

}  // namespace steep::fuzz
