// The inverse hyperbolic sine. For a = |x| it is log1p(a + t), with t = sqrt(a^2 + 1) - 1.

FUNCTION F FN(asinh)(F x) {
  const F a = fabs(x);
  const F root = FN(tame_sqrt)(fma(a, a, K(1.0)));
  // For a small a, t loses most of its digits. Newton's step for the root brings them back. Its slope, 1 / (2 root),
  // need be close only when the root is near 1, and negating the root's bits does that.
  const F t = root - K(1.0), slope = AS_F(AS_U(K(1.0)) + AS_U(K(0.5)) - AS_U(root));
  F result = FN(tame_log1p)(fma(fma(a, a, fma(-root, root, K(1.0))), slope, a + t));
  const I is_far = !(a < K(0x1p60));
  if (RARELY(is_far)) result = is_far ? FN(far_log)(a, K(1.0)) : result;
  return copysign(result, x);
}
