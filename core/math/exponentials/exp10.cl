// 10^x, as 2^n 10^r with r = x - n log10(2).

FUNCTION F FN(exp10)(F x) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F log2_10 = K(0x1.a934fp+1);
  const F log10_2_high = K(0x1.344136p-2);
  const F log10_2_low = K(-0x1.ec10cp-27);
#else
  const F log2_10 = K(0x1.a934f0979a371p+1);
  const F log10_2_high = K(0x1.34413509f79ffp-2);
  const F log10_2_low = K(-0x1.9dc1da994fd21p-59);
#endif
  // END GENERATED
  const F rounded = fma(x, log2_10, ROUNDER);
  const F n = rounded - ROUNDER;
  const F r = fma(n, -log10_2_low, fma(n, -log10_2_high, x));
  // BEGIN GENERATED polynomial
#if BITS == 32
  F p = K(0x1.a493fcp-3);  // The fit's error is 0.05 * 2^-24.
  p = fma(p, r, K(0x1.156be8p-1));
  p = fma(p, r, K(0x1.2bdbdep+0));
  p = fma(p, r, K(0x1.046f9ap+1));
  p = fma(p, r, K(0x1.535248p+1));
  p = fma(p, r, K(0x1.26bb1cp+1));
  p = fma(p, r, K(1.0));
#else
  F p_odd = K(0x1.f7852d46b5fb5p-13);  // The fit's error is 0.05 * 2^-53.
  p_odd = fma(p_odd, r * r, K(0x1.4899d40feb526p-8));
  p_odd = fma(p_odd, r * r, K(0x1.16e4deef5a769p-4));
  p_odd = fma(p_odd, r * r, K(0x1.1429ffd21e919p-1));
  p_odd = fma(p_odd, r * r, K(0x1.0470591de2b4bp+1));
  F p_even = K(0x1.2f758797db887p-10);
  p_even = fma(p_even, r * r, K(0x1.41165d7030b7cp-6));
  p_even = fma(p_even, r * r, K(0x1.a7ed70a2707dp-3));
  p_even = fma(p_even, r * r, K(0x1.2bd7609fd4d4p+0));
  p_even = fma(p_even, r * r, K(0x1.53524c73cea78p+1));
  F p = fma(fma(fma(p_odd, r, p_even), r, K(0x1.26bb1bbb55516p+1)), r, K(1.0));
#endif
  // END GENERATED
  return FN(quick_scale)(p, rounded);
}
