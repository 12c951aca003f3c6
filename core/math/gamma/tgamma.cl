// The gamma function, as 2 to the power of its logarithm. Below 1 it is gamma(x + 1) / x, and below 0 it is reflected.

RARE F FN(negative_gamma)(F x, F logarithm, F low) {
  const F n = (ROUNDER - logarithm) - ROUNDER;
  const F d = FN(reflection)(x);
  const F magnitude = FN(scale)(FN(wide_exp2)(-logarithm - n, -low) / fabs(d), n);
  return fabs(d) > K(0.0) ? copysign(magnitude, d) : (F)NAN;
}

FUNCTION F FN(tgamma)(F x) {
  // The limit gives infinity, or zero for a negative x. A NaN passes the test.
  const F a = fabs(x) > K(200.0) ? K(200.0) : fabs(x);
  const I is_small = a < K(1.0);
  F low;
  const F logarithm = FN(wide_log2_gamma)(is_small ? a + K(1.0) : a, &low);
  const F rounded = logarithm + ROUNDER;
  F result = FN(quick_scale)(FN(wide_exp2)(logarithm - (rounded - ROUNDER), low), rounded);
  if (RARELY(x < K(1.0))) {
    result = is_small ? result / x : result;
    if (RARELY(x < K(0.0))) result = x < K(0.0) ? FN(negative_gamma)(x, logarithm, low) : result;
  }
  return result;
}
