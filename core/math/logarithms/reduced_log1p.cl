// log(1 + f), for 1 + f from about sqrt(1/2) to sqrt(2).

FUNCTION F FN(reduced_log1p)(F f) {
  // p = (log(1 + f) - f) / f^2
  // BEGIN GENERATED polynomial
#if BITS == 32
  F p_odd = K(0x1.65f5cp-4);  // The fit's error is 0.51 * 2^-24.
  p_odd = fma(p_odd, f * f, K(0x1.318388p-3));
  p_odd = fma(p_odd, f * f, K(0x1.98d2a8p-3));
  F p_even = K(-0x1.25168p-3);
  p_even = fma(p_even, f * f, K(-0x1.535a0ep-3));
  p_even = fma(p_even, f * f, K(-0x1.0004bp-2));
  F p = fma(fma(fma(p_odd, f, p_even), f, K(0x1.5556f4p-2)), f, K(-0x1.fffffap-2));
#else
  F p_odd = K(0x1.aba26ddbf37adp-6);  // The fit's error is 0.07 * 2^-53.
  p_odd = fma(p_odd, f * f, K(0x1.0b54d89de35d2p-4));
  p_odd = fma(p_odd, f * f, K(0x1.cfb996f976c51p-5));
  p_odd = fma(p_odd, f * f, K(0x1.11d7dfa159fe6p-4));
  p_odd = fma(p_odd, f * f, K(0x1.3b0acfad26658p-4));
  p_odd = fma(p_odd, f * f, K(0x1.745d44cb8af68p-4));
  p_odd = fma(p_odd, f * f, K(0x1.c71c71da88491p-4));
  p_odd = fma(p_odd, f * f, K(0x1.2492492242279p-3));
  p_odd = fma(p_odd, f * f, K(0x1.99999999a1846p-3));
  F p_even = K(-0x1.eb21910f69528p-5);
  p_even = fma(p_even, f * f, K(-0x1.d1669b7034da6p-5));
  p_even = fma(p_even, f * f, K(-0x1.fb6c9663d2a32p-5));
  p_even = fma(p_even, f * f, K(-0x1.24dc5b57e4957p-4));
  p_even = fma(p_even, f * f, K(-0x1.555073cd6f725p-4));
  p_even = fma(p_even, f * f, K(-0x1.9999c90b4c206p-4));
  p_even = fma(p_even, f * f, K(-0x1.fffffef6adef9p-4));
  p_even = fma(p_even, f * f, K(-0x1.55555556e253cp-3));
  p_even = fma(p_even, f * f, K(-0x1.fffffffffdee4p-3));
  F p = fma(fma(fma(p_odd, f, p_even), f, K(0x1.555555555551cp-2)), f, K(-0x1.0000000000003p-1));
#endif
  // END GENERATED
  return fma(p, f * f, f);
}
