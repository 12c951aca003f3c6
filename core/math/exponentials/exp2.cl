// 2^x, as 2^n 2^r with a whole n and |r| <= 1/2.

FUNCTION F FN(exp2)(F x) {
  const F rounded = x + ROUNDER;
  const F r = x - (rounded - ROUNDER);
  // BEGIN GENERATED polynomial
#if BITS == 32
  F p = K(0x1.5bf7a8p-10);  // The fit's error is 1.58 * 2^-24.
  p = fma(p, r, K(0x1.3cea64p-7));
  p = fma(p, r, K(0x1.c6b6a4p-5));
  p = fma(p, r, K(0x1.ebf9bcp-3));
  p = fma(p, r, K(0x1.62e42ap-1));
  p = fma(p, r, K(1.0));
#else
  F p_odd = K(0x1.e944cda85a0fp-32);  // The fit's error is 0.05 * 2^-53.
  p_odd = fma(p_odd, r * r, K(0x1.b52540a94dd7ap-24));
  p_odd = fma(p_odd, r * r, K(0x1.ffcbfc58e68c7p-17));
  p_odd = fma(p_odd, r * r, K(0x1.5d87fe78a11efp-10));
  p_odd = fma(p_odd, r * r, K(0x1.c6b08d704a122p-5));
  F p_even = K(0x1.e61af1ed8e1c9p-28);
  p_even = fma(p_even, r * r, K(0x1.62bfc7d8cd722p-20));
  p_even = fma(p_even, r * r, K(0x1.4309130ebe4abp-13));
  p_even = fma(p_even, r * r, K(0x1.3b2ab6fba01b3p-7));
  p_even = fma(p_even, r * r, K(0x1.ebfbdff82c5a4p-3));
  F p = fma(fma(fma(p_odd, r, p_even), r, K(0x1.62e42fefa39efp-1)), r, K(1.0));
#endif
  // END GENERATED
  return FN(quick_scale)(p, rounded);
}
