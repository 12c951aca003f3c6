// The complementary error function. For a = |x| it is exp(g - a^2) / (a + shift), where g is small and smooth in
// 1 / (a + shift).

FUNCTION F FN(erfc)(F x) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F limit = K(10.125);
  const F shift = K(2.0);
  const F center = K(0x1.339708p-2);
  const F g0 = K(0x1.4478p-3);
#else
  const F limit = K(27.25);
  const F shift = K(2.0);
  const F center = K(0x1.33333333337ccp-2);
  const F g0 = K(0x1.425455c6d4p-3);
#endif
  // END GENERATED
  // The limit gives 0. A NaN passes the test.
  const F a = fabs(x) > limit ? limit : fabs(x);

  // 1 / (a + shift) = t (1 + residual), free of the rounding of the sum.
  const F t = FN(reciprocal_estimate)(a + shift);
  const F residual = fma(-a, t, fma(-shift, t, K(1.0)));
  const F v = fma(t, residual, t - center);

  // g = g0 + p v
  // BEGIN GENERATED polynomial
#if BITS == 32
  F p = K(73.703125);  // The fit's error is 0.89 * 2^-24.
  p = fma(p, v, K(0x1.aba834p+4));
  p = fma(p, v, K(-0x1.da891ep+4));
  p = fma(p, v, K(-0x1.2ad8fcp+2));
  p = fma(p, v, K(0x1.27fbc2p+3));
  p = fma(p, v, K(-0x1.3e69d2p-3));
  p = fma(p, v, K(-0x1.a2c618p+1));
  p = fma(p, v, K(0x1.1c1p-2));
  p = fma(p, v, K(0x1.5f1c6p+1));
#else
  F p = K(-0x1.a6db0aed7a315p+21);  // The fit's error is 0.40 * 2^-53.
  p = fma(p, v, K(-0x1.11177fd0c32e6p+21));
  p = fma(p, v, K(0x1.24f2d5b717bbp+20));
  p = fma(p, v, K(0x1.32e133dad3d9ep+19));
  p = fma(p, v, K(-0x1.5a1b049ffb9c8p+18));
  p = fma(p, v, K(-0x1.aa31d33aaf473p+14));
  p = fma(p, v, K(0x1.39fd4446c54e9p+16));
  p = fma(p, v, K(-0x1.b8bb301fb0e2fp+14));
  p = fma(p, v, K(-0x1.eedbd55ea98b7p+12));
  p = fma(p, v, K(0x1.3ecff35d624a8p+13));
  p = fma(p, v, K(-0x1.d287d21f8309ep+10));
  p = fma(p, v, K(-0x1.bea93a56069d2p+10));
  p = fma(p, v, K(0x1.07ac9cbcf5fb9p+10));
  p = fma(p, v, K(0x1.2b1bbdca33998p+6));
  p = fma(p, v, K(-0x1.116280c2cb16fp+8));
  p = fma(p, v, K(0x1.0273e3f092093p+6));
  p = fma(p, v, K(0x1.7f97f2a62027ap+5));
  p = fma(p, v, K(-0x1.d05e5c5440b1p+4));
  p = fma(p, v, K(-0x1.51ddcd1dcfe64p+2));
  p = fma(p, v, K(0x1.27af151fbd698p+3));
  p = fma(p, v, K(-0x1.4fb7eac4675d5p-3));
  p = fma(p, v, K(-0x1.a2b79585809afp+1));
  p = fma(p, v, K(0x1.1fd99e40154aap-2));
  p = fma(p, v, K(0x1.5f156404986b9p+1));
#endif
  // END GENERATED

  const F tail = FN(scaled_gaussian)(t, residual, g0, p, v, a, a);
  return x < K(0.0) ? K(2.0) - tail : tail;
}
