// The inverse hyperbolic sine. For a = |x| it is log(a + sqrt(a^2 + 1)), whose argument less 1 is found without cancelling.

FUNCTION F FN(asinh)(F x) {
  const F a = fabs(x);
  const F ratio = a * FN(tame_reciprocal)(K(1.0) + FN(tame_sqrt)(fma(a, a, K(1.0))));
  F result = FN(tame_log1p)(fma(a, ratio, a));
  const I is_far = !(a < K(0x1p60));
  if (RARELY(is_far)) result = is_far ? FN(far_log)(a, K(1.0)) : result;
  return copysign(result, x);
}
