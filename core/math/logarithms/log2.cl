// The logarithm to base 2, as n + log2(m) with x = 2^n m.

FUNCTION F FN(log2)(F x) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F log2_e = K(0x1.715476p+0);
#else
  const F log2_e = K(0x1.71547652b82fep+0);
#endif
  // END GENERATED
  F n;
  const F m = FN(split)(x, &n);
  return fma(FN(reduced_log1p)(m - K(1.0)), log2_e, n);
}
