// A gamma variate of the shape k and the scale 1, by Marsaglia and Tsang's method. It is NaN unless k is positive and
// finite. Seeded results depend on every bit of this arithmetic.

// For a k of at least 1. It is d (1 + w)^3, with d = k - 1/3 and w = z / (3 sqrt(d)), for a normal z that passes a test.
FUNCTION F FN(gamma_by_rejection)(F k, UL state) {
  const F third = K(1.0) / K(3.0), d = k - third, step = third / FN(sqrt)(d);
  F w = K(0.0);
  I is_pending = k > K(0.0);
  // Fewer than 1 in 20 fail, so the chance of reaching the bound is below 1e-41.
  for (int attempt = 0; attempt < 32 && ANY(is_pending); ++attempt) {
    F tail, height;
    FN(next_tail)(&state, &tail);
    FN(next_tail)(&state, &height);
    const F z = copysign(FN(normal_icdf)(fabs(tail)), tail), candidate = z * step;
    // z^2 / 2 + d (1 - v + log(v)) for v = (1 + w)^3, without the terms that cancel. It is NaN for a negative v.
    const F limit = z * z * third * (K(0.5) - candidate * third - FN(log1p_rest)(candidate));
    const I passes = is_pending && FN(log)(K(2.0) * fabs(height)) < limit;
    w = passes ? candidate : w;
    is_pending = is_pending && !passes;
  }
  // For a large k, 1 + w would lose the last digits of w.
  const F root = K(1.0) + w, growth = w * fma(w, K(3.0) + w, K(3.0));
  return w > K(-0.125) ? k + fma(d, growth, -third) : d * (root * root * root);
}

// The logarithm of a uniform, which is -tail or 1 - tail. It restores what that difference rounds away, since for a
// tiny k all draws that do not underflow come from uniforms next to 1.
FUNCTION F FN(log_of_uniform)(F tail) {
  const F uniform = tail < K(0.0) ? -tail : K(1.0) - tail;
  return FN(log)(uniform) + (tail < K(0.0) ? K(0.0) : (K(1.0) - uniform) - tail);
}

// Below 1, it is a variate of the shape k + 1, times a uniform to the power 1 / k.
FUNCTION F FN(gamma_draw)(F k, UL word) {
  const I is_valid = k > K(0.0) && k < (F)INFINITY, is_small = k < K(1.0);
  F tail;
  FN(next_tail)(&word, &tail);
  F x = FN(gamma_by_rejection)(is_valid ? (is_small ? k + K(1.0) : k) : K(1.0), word);
  if (ANY(is_small)) x = is_small ? x * FN(exp)(FN(log_of_uniform)(tail) / k) : x;
  return is_valid ? x : (F)NAN;
}
