// The exponential, as 2^n exp(r) with r = x - n ln 2 and |r| <= ln 2 / 2.

FUNCTION F FN(exp)(F x) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F log2_e = K(0x1.715476p+0);
  const F ln2_high = K(0x1.62e43p-1);
  const F ln2_low = K(-0x1.05c61p-29);
#else
  const F log2_e = K(0x1.71547652b82fep+0);
  const F ln2_high = K(0x1.62e42fefa39efp-1);
  const F ln2_low = K(0x1.abc9e3b39803fp-56);
#endif
  // END GENERATED
#if BITS == 32
  const int fraction_bits = 23;
  const F limit = K(105.0), rounder = K(0x1.8p23) + K(254.0);
#else
  const int fraction_bits = 52;
  const F limit = K(746.0), rounder = K(0x1.8p52) + K(2046.0);
#endif
  // The limits give infinity and zero. A NaN passes both tests.
  x = x > limit ? limit : x;
  x = x < -limit ? -limit : x;

  // The sum rounds to an integer, and its low bits hold n plus twice the exponent bias.
  const F rounded = fma(x, log2_e, rounder);
  const F n = rounded - rounder;
  const F r = fma(n, -ln2_low, fma(n, -ln2_high, x));

  // BEGIN GENERATED polynomial
#if BITS == 32
  F p = K(0x1.0fa652p-7);  // The fit's error is 1.56 * 2^-24.
  p = fma(p, r, K(0x1.573c76p-5));
  p = fma(p, r, K(0x1.555a78p-3));
  p = fma(p, r, K(0x1.fffdcp-2));
  p = fma(p, r, K(0x1.fffff6p-1));
  p = fma(p, r, K(1.0));
#else
  F p = K(0x1.273385674c644p-22);  // The fit's error is 2.06 * 2^-53.
  p = fma(p, r, K(0x1.72f8d4cb0de5fp-19));
  p = fma(p, r, K(0x1.a01b59216f305p-16));
  p = fma(p, r, K(0x1.a0197b5de18cp-13));
  p = fma(p, r, K(0x1.6c16c0cd4f457p-10));
  p = fma(p, r, K(0x1.1111112cc1991p-7));
  p = fma(p, r, K(0x1.555555558bcf1p-5));
  p = fma(p, r, K(0x1.555555554c283p-3));
  p = fma(p, r, K(0x1.ffffffffffe9p-2));
  p = fma(p, r, K(0x1.000000000001ap+0));
  p = fma(p, r, K(1.0));
#endif
  // END GENERATED

  // 2^n can be out of range when the result is not, so it is applied in two halves.
  const U half_scale = AS_U(rounded) >> 1 << fraction_bits;
  return p * AS_F(half_scale) * AS_F((AS_U(rounded) << fraction_bits) - half_scale);
}
