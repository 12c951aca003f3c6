// t (1 + residual) exp(g0 + p v - a b), the form of a Gaussian tail. Neither product is rounded, since exp would
// magnify that error by the product's size. It needs:
//   2^-8 < t < 1, and a residual whose square is negligible
//   g0 a multiple of 2^-16 (f32) or 2^-42 (f64), and |g0| + |p v| < 2
//   0 <= a b < 120 (f32) or 760 (f64)

FUNCTION F FN(scaled_gaussian)(F t, F residual, F g0, F p, F v, F a, F b) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F log2_e = K(0x1.715476p+0);
  const F ln2_high = K(0x1.62e4p-1);
  const F ln2_low = K(0x1.7f7d1cp-20);
#else
  const F log2_e = K(0x1.71547652b82fep+0);
  const F ln2_high = K(0x1.62e42fefa38p-1);
  const F ln2_low = K(0x1.ef35793c7673p-45);
#endif
  // END GENERATED
#if BITS == 32
  const int fraction_bits = 23;
  const F rounder = K(0x1.8p23) + K(127.0) + K(96.0);
#else
  const int fraction_bits = 52;
  const F rounder = K(0x1.8p52) + K(1023.0) + K(96.0);
#endif
  // The result is t 2^n exp(r). The low bits of `rounded` hold n + 96 plus the exponent bias.
  const F rounded = fma(fma(p, v, fma(-a, b, g0)), log2_e, rounder);
  const F n = rounded - rounder;
  // ln2_high and g0 are short enough for the innermost step to be exact.
  const F r = fma(p, v, fma(-a, b, fma(n, -ln2_high, g0))) + fma(n, -ln2_low, residual);

  // q = expm1(r) / r
  // BEGIN GENERATED polynomial
#if BITS == 32
  F q = K(0x1.6a5a4ap-10);  // The fit's error is 0.05 * 2^-24.
  q = fma(q, r, K(0x1.123aeap-7));
  q = fma(q, r, K(0x1.5558a6p-5));
  q = fma(q, r, K(0x1.55549p-3));
  q = fma(q, r, K(0x1.fffffcp-2));
  q = fma(q, r, K(1.0));
#else
  F q = K(0x1.ad8840dced00dp-26);  // The fit's error is 0.03 * 2^-53.
  q = fma(q, r, K(0x1.28ae877909016p-22));
  q = fma(q, r, K(0x1.71df2100314dfp-19));
  q = fma(q, r, K(0x1.a01998dc41feep-16));
  q = fma(q, r, K(0x1.a01a012bb8879p-13));
  q = fma(q, r, K(0x1.6c16c1849dbcep-10));
  q = fma(q, r, K(0x1.111111112796fp-7));
  q = fma(q, r, K(0x1.555555555064bp-5));
  q = fma(q, r, K(0x1.55555555554fap-3));
  q = fma(q, r, K(0x1.000000000000ap-1));
  q = fma(q, r, K(1.0));
#endif
  // END GENERATED

  // The detour through 2^96 keeps 2^n in range when the result is denormal.
  return fma(t * r, q, t) * AS_F(AS_U(rounded) << fraction_bits) * K(0x1p-96);
}
