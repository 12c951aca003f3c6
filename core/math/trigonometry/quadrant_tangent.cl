// tan(quadrant pi/2 + r), for |r| up to about pi/4. In an odd quadrant r must not be tiny.

FUNCTION F FN(quadrant_tangent)(F r, U quadrant) {
  const F square = r * r;
  // p = (tan(r) - r) / r^3
  // BEGIN GENERATED polynomial
#if BITS == 32
  F p = K(0x1.37f16ap-7);  // The fit's error is 0.33 * 2^-24.
  p = fma(p, square, K(0x1.7ba30ep-9));
  p = fma(p, square, K(0x1.928172p-6));
  p = fma(p, square, K(0x1.b53ceap-5));
  p = fma(p, square, K(0x1.113008p-3));
  p = fma(p, square, K(0x1.5554d4p-2));
#else
  F p_odd = K(-0x1.8fec4fbe732ap-16);  // The fit's error is 0.01 * 2^-53.
  p_odd = fma(p_odd, square * square, K(-0x1.9c275eb5470d8p-16));
  p_odd = fma(p_odd, square * square, K(0x1.60728c06f6881p-14));
  p_odd = fma(p_odd, square * square, K(0x1.34c32bb481639p-11));
  p_odd = fma(p_odd, square * square, K(0x1.d6d2f4e5f6a6bp-9));
  p_odd = fma(p_odd, square * square, K(0x1.664f485fd22aep-6));
  F p_even = K(0x1.458dce7f8b415p-17);
  p_even = fma(p_even, square * square, K(0x1.908e77bbb38bbp-15));
  p_even = fma(p_even, square * square, K(0x1.16621acfc4acap-14));
  p_even = fma(p_even, square * square, K(0x1.fecae52aedbdfp-13));
  p_even = fma(p_even, square * square, K(0x1.7db0d6f195415p-10));
  p_even = fma(p_even, square * square, K(0x1.226e3a2e20488p-7));
  p_even = fma(p_even, square * square, K(0x1.ba1ba1bab1fap-5));
  F p = fma(fma(fma(p_odd, square, p_even), square, K(0x1.11111111106e1p-3)), square, K(0x1.555555555555dp-2));
#endif
  // END GENERATED
  const F tangent = fma(p, r * square, r);
  return (quadrant & (U)1) != (U)0 ? FN(tame_reciprocal)(-tangent) : tangent;
}
