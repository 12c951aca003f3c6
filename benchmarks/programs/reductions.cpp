// Two short programs of reductions and products, after NPBench.
#include "arrays.hpp"

namespace bench::programs {

Run softmax(Setup setup) {
  const int items = pick(setup, 16, 64), heads = 16, m = pick(setup, 64, 512);
  const Arrayf32 x = on_device(Arrayf32(noise({m, m, heads, items}, 1)));
  return evaluating([=] {
    const Arrayf32 e = exp(x - max(x, X));
    return e / sum(e, X);
  });
}

Run covariance(Setup setup) {
  const int variables = pick(setup, 500, 3200), samples = pick(setup, 600, 4000);
  const Arrayf64 data = noise_on_device({variables, samples}, 1);
  return evaluating([=] {
    const Arrayf64 centred = data - mean(data, Y);
    return matmul(transpose(centred), centred) / (samples - 1.0);
  });
}

}  // namespace bench::programs
