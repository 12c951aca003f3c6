// The cube root. It refines r = x^(-1/3), which takes no division.

// For a finite a from 2^-90 (f32) or 2^-960 (f64) up.
FUNCTION F FN(tame_cbrt)(F a) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F seed = K(0x1.442ep+42);
  const F third = K(0x1.555556p-2);
#else
  const F seed = K(0x1.eedap+340);
  const F third = K(0x1.5555555555555p-2);
#endif
  // END GENERATED
  // A number's bits are nearly its logarithm, so a third of them gives r to within 4%.
  const U third_of_half_word = (((U)1 << (BITS / 2)) - (U)1) / (U)3;
  F r = AS_F(AS_U(seed) - (AS_U(a) >> (BITS / 2)) * third_of_half_word);
  // p = (1 - miss)^(-1/3)
  const F miss = fma(-a * r, r * r, K(1.0));
  // BEGIN GENERATED polynomial
#if BITS == 32
  F p = K(0x1.66d8c4p-3);  // The fit's error is 63.78 * 2^-24.
  p = fma(p, miss, K(0x1.cb65a4p-3));
  p = fma(p, miss, K(0x1.5552e2p-2));
  p = fma(p, miss, K(0x1.ffff82p-1));
#else
  F p = K(0x1.66d977a4871p-3);  // The fit's error is 34152732071.86 * 2^-53.
  p = fma(p, miss, K(0x1.cb6709a7521c3p-3));
  p = fma(p, miss, K(0x1.5552e10fd5baep-2));
  p = fma(p, miss, K(0x1.ffff810871973p-1));
#endif
  // END GENERATED
  r *= p;
#if BITS == 64
  r = fma(fma(-a * r, r * r, K(1.0)), r * third, r);
#endif
  // Newton's step leaves a third of one rounding, so a root that can be represented comes out exactly.
  const F square = r * r, root = a * square;
  return fma(fma(root * root, -root, a), square * third, root);
}

RARE F FN(extreme_cbrt)(F a) {
  return a > K(0.0) && a < K(1.0) ? FN(tame_cbrt)(a * K(0x1p120)) * K(0x1p-40) : a;
}

FUNCTION F FN(cbrt)(F x) {
  const F a = fabs(x);
  F root = FN(tame_cbrt)(a);
  const I extreme = a < PICK(0x1p-90, 0x1p-960) || a == (F)INFINITY;
  if (RARELY(extreme)) root = extreme ? FN(extreme_cbrt)(a) : root;
  return copysign(root, x);
}
