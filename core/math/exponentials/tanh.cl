// The hyperbolic tangent. With |x| = n ln 2 / 2 + r and t = tanh(r), the addition theorem makes it
// ((2^n - 1) + (2^n + 1) t) / ((2^n + 1) + (2^n - 1) t).

FUNCTION F FN(tanh)(F x) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F limit = K(9.125);
  const F stride = K(0x1.62e43p-2);
  const F inverse_stride = K(0x1.715476p+1);
#else
  const F limit = K(19.125);
  const F stride = K(0x1.62e42fefa39efp-2);
  const F inverse_stride = K(0x1.71547652b82fep+1);
#endif
  // END GENERATED
  // The limit gives 1. A NaN passes the test.
  const F a = fabs(x) > limit ? limit : fabs(x);
  // One word of ln 2 is enough, since its error is scaled by 2^-n.
  const F rounded = fma(a, inverse_stride, ROUNDER);
  const F r = fma(rounded - ROUNDER, -stride, a);
  const F square = r * r;
  // p = (tanh(r) - r) / r^3
  // BEGIN GENERATED polynomial
#if BITS == 32
  F p = K(0x1.0c7d44p-3);  // The fit's error is 0.94 * 2^-24.
  p = fma(p, square, K(-0x1.554fe4p-2));
#else
  F p = K(0x1.c37311eec92cfp-9);  // The fit's error is 0.04 * 2^-53.
  p = fma(p, square, K(-0x1.223c1d589e204p-7));
  p = fma(p, square, K(0x1.664ec88dc2519p-6));
  p = fma(p, square, K(-0x1.ba1ba11493109p-5));
  p = fma(p, square, K(0x1.11111110dfcbfp-3));
  p = fma(p, square, K(-0x1.55555555554b9p-2));
#endif
  // END GENERATED
  const F t = fma(p, r * square, r);
  const F power = AS_F((AS_U(rounded) << FRACTION_BITS) + AS_U(K(1.0)));
  const F less = power - K(1.0), more = power + K(1.0);
  return copysign(fma(more, t, less) * FN(tame_reciprocal)(fma(less, t, more)), x);
}
