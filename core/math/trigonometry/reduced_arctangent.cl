// atan(t), for t from 0 to 1.

FUNCTION F FN(reduced_arctangent)(F t) {
  const F square = t * t;
  // p = (atan(t) - t) / t^3
  // BEGIN GENERATED polynomial
#if BITS == 32
  F p = K(0x1.7ec424p-9);  // The fit's error is 0.28 * 2^-24.
  p = fma(p, square, K(-0x1.0c24d2p-6));
  p = fma(p, square, K(0x1.61f7c2p-5));
  p = fma(p, square, K(-0x1.35540cp-4));
  p = fma(p, square, K(0x1.b4dfep-4));
  p = fma(p, square, K(-0x1.230abp-3));
  p = fma(p, square, K(0x1.9978eep-3));
  p = fma(p, square, K(-0x1.5554dcp-2));
#else
  F p_odd = K(0x1.d3c8133d851ecp-13);  // The fit's error is 0.25 * 2^-53.
  p_odd = fma(p_odd, square * square, K(0x1.f97603b07f346p-9));
  p_odd = fma(p_odd, square * square, K(0x1.162eebcbe128ep-6));
  p_odd = fma(p_odd, square * square, K(0x1.1716cd46f8832p-5));
  p_odd = fma(p_odd, square * square, K(0x1.7ee4308fab9c9p-5));
  p_odd = fma(p_odd, square * square, K(0x1.e1781bf4950b5p-5));
  p_odd = fma(p_odd, square * square, K(0x1.3b12b2f78a46ep-4));
  p_odd = fma(p_odd, square * square, K(0x1.c71c709e2d4cdp-4));
  F p_even = K(-0x1.53f0dfe7778b2p-16);
  p_even = fma(p_even, square * square, K(-0x1.313143c98b86p-10));
  p_even = fma(p_even, square * square, K(-0x1.2cfb904535afep-7));
  p_even = fma(p_even, square * square, K(-0x1.a7293f00f715dp-6));
  p_even = fma(p_even, square * square, K(-0x1.4f45a997353d3p-5));
  p_even = fma(p_even, square * square, K(-0x1.ad32cd7729e87p-5));
  p_even = fma(p_even, square * square, K(-0x1.11089d7236e52p-4));
  p_even = fma(p_even, square * square, K(-0x1.745d023257586p-4));
  p_even = fma(p_even, square * square, K(-0x1.2492491fa261ap-3));
  F p = fma(fma(fma(p_odd, square, p_even), square, K(0x1.999999998412p-3)), square, K(-0x1.555555555544cp-2));
#endif
  // END GENERATED
  return fma(p, t * square, t);
}
