// The logarithm to base 10, as n log10(2) + log10(m) with x = 2^n m.

FUNCTION F FN(log10)(F x) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F log10_e = K(0x1.bcb7b2p-2);
  const F log10_2_high = K(0x1.344134p-2);
  const F log10_2_low = K(0x1.09f79ep-26);
#else
  const F log10_e = K(0x1.bcb7b1526e50ep-2);
  const F log10_2_high = K(0x1.34413509f79fep-2);
  const F log10_2_low = K(0x1.e623e2566b02dp-55);
#endif
  // END GENERATED
  F n;
  const F m = FN(split)(x, &n);
  // Both words of log10(2) are positive, so an infinite n stays infinite.
  return fma(n, log10_2_high, fma(FN(reduced_log1p)(m - K(1.0)), log10_e, n * log10_2_low));
}
