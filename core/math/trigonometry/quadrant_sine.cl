// sin(quadrant pi/2 + r), for |r| up to about pi/4.

FUNCTION F FN(quadrant_sine)(F r, U quadrant) {
  const F square = r * r;
  // s = (sin(r) - r) / r^3
  // BEGIN GENERATED sine
#if BITS == 32
  F s = K(-0x1.992348p-13);  // The fit's error is 0.07 * 2^-24.
  s = fma(s, square, K(0x1.1106d4p-7));
  s = fma(s, square, K(-0x1.555544p-3));
#else
  F s = K(0x1.5d8e3c33b168dp-33);  // The fit's error is 0.03 * 2^-53.
  s = fma(s, square, K(-0x1.ae5e548521dbp-26));
  s = fma(s, square, K(0x1.71de355f161d4p-19));
  s = fma(s, square, K(-0x1.a01a019bf22c6p-13));
  s = fma(s, square, K(0x1.111111110f75dp-7));
  s = fma(s, square, K(-0x1.5555555555548p-3));
#endif
  // END GENERATED
  // c = cos(r)
  // BEGIN GENERATED cosine
#if BITS == 32
  F c = K(0x1.99e23ep-16);  // The fit's error is 0.00 * 2^-24.
  c = fma(c, square, K(-0x1.6c0c1cp-10));
  c = fma(c, square, K(0x1.55554ap-5));
  c = fma(c, square, K(-0.5));
  c = fma(c, square, K(1.0));
#else
  F c = K(-0x1.8fa69f69e08f8p-37);  // The fit's error is 0.00 * 2^-53.
  c = fma(c, square, K(0x1.1ee9dc05c195fp-29));
  c = fma(c, square, K(-0x1.27e4f7f1e2a26p-22));
  c = fma(c, square, K(0x1.a01a019c8f8d4p-16));
  c = fma(c, square, K(-0x1.6c16c16c15018p-10));
  c = fma(c, square, K(0x1.555555555554bp-5));
  c = fma(c, square, K(-0.5));
  c = fma(c, square, K(1.0));
#endif
  // END GENERATED
  // Adding zero makes the cube of -0 positive, so that the sine is -0.
  const F sine = fma(s, fma(r, square, K(0.0)), r);
  return FN(flip_sign)((quadrant & (U)1) != (U)0 ? c : sine, quadrant << (BITS - 2));
}
