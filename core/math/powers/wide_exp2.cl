// 2^(r + low), for |r| <= 1/2 and a `low` whose square is negligible. Before its last rounding it is within a quarter
// of an ULP, so a result that can be represented comes out exactly.

FUNCTION F FN(wide_exp2)(F r, F low) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F ln2 = K(0x1.62e43p-1);
#else
  const F ln2 = K(0x1.62e42fefa39efp-1);
#endif
  // END GENERATED
  // 2^r = 1 + r (ln2 + r p). wide_log2.cl explains how the two outer steps keep what they round away.
  // BEGIN GENERATED polynomial
#if BITS == 32
  F p = K(0x1.3fa21ep-13);  // The fit's error is 0.06 * 2^-24.
  p = fma(p, r, K(0x1.5f0b82p-10));
  p = fma(p, r, K(0x1.3b30ap-7));
  p = fma(p, r, K(0x1.c6af76p-5));
  p = fma(p, r, K(0x1.ebfbd8p-3));
#else
  F p = K(0x1.e944f50aaf5ep-32);  // The fit's error is 0.05 * 2^-53.
  p = fma(p, r, K(0x1.e61af1bfbcab2p-28));
  p = fma(p, r, K(0x1.b525409312087p-24));
  p = fma(p, r, K(0x1.62bfc7d8dd65dp-20));
  p = fma(p, r, K(0x1.ffcbfc58ee7dp-17));
  p = fma(p, r, K(0x1.4309130ebe483p-13));
  p = fma(p, r, K(0x1.5d87fe78a11e1p-10));
  p = fma(p, r, K(0x1.3b2ab6fba01b3p-7));
  p = fma(p, r, K(0x1.c6b08d704a122p-5));
  p = fma(p, r, K(0x1.ebfbdff82c5a4p-3));
#endif
  // END GENERATED
  const F inner = fma(r, p, ln2);
  const F inner_low = fma(r, p, ln2 - inner);
  const F power = fma(r, inner, K(1.0));
  const F power_low = fma(r, inner_low, fma(r, inner, K(1.0) - power));
  return power + fma(low * ln2, power, power_low);
}
