// log2(x) as the result plus *low, with about ten more bits than one number has. A power magnifies its error.
//
// With x = 2^n m and s = (m - 1) / (m + 1), it is n + s (c0 + s^2 (c1 + s^2 p)). The three outer steps keep what they
// round away: after y = fma(a, b, c), that is fma(a, b, c - y), as long as y is within a factor of 2 of c.

FUNCTION F FN(wide_log2)(F x, F* low) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F c0_high = K(0x1.715476p+1);
  const F c0_low = K(0x1.4ae0cp-25);
  const F c1 = K(0x1.ec709ep-1);
#else
  const F c0_high = K(0x1.71547652b82fep+1);
  const F c0_low = K(0x1.777d0ffda0d24p-55);
  const F c1 = K(0x1.ec709dc3a03fdp-1);
#endif
  // END GENERATED
  F n;
  const F m = FN(split)(x, &n);
  const F f = m - K(1.0), inverse = FN(tame_reciprocal)(m + K(1.0));
  const F s = f * inverse;
  const F s_low = fma(-s, f, fma(s, K(-2.0), f)) * inverse;
  const F square = s * s;
  const F square_low = fma(s, s, -square);
  // BEGIN GENERATED polynomial
#if BITS == 32
  F p = K(0x1.5902eep-2);  // The fit's error is 0.00 * 2^-24.
  p = fma(p, square, K(0x1.a5cad4p-2));
  p = fma(p, square, K(0x1.2776e8p-1));
#else
  F p = K(0x1.86f8952e4e27cp-3);  // The fit's error is 0.00 * 2^-53.
  p = fma(p, square, K(0x1.878fc95a1f7fbp-3));
  p = fma(p, square, K(0x1.c6a12ea49a8dfp-3));
  p = fma(p, square, K(0x1.0c9a5e66e3413p-2));
  p = fma(p, square, K(0x1.484b1435c5aa9p-2));
  p = fma(p, square, K(0x1.a61762a73096ap-2));
  p = fma(p, square, K(0x1.2776c50ef9e6ap-1));
#endif
  // END GENERATED
  const F inner = fma(square, p, c1);
  const F inner_low = fma(square, p, c1 - inner);
  const F outer = fma(square, inner, c0_high);
  const F outer_low = fma(square, inner_low, fma(square_low, inner, fma(square, inner, c0_high - outer) + c0_low));
  const F result = fma(s, outer, n);
  const F slope = fma(outer, K(3.0), K(-2.0) * c0_high);
  *low = fma(s_low, slope, fma(s, outer_low, fma(s, outer, n - result)));
  return result;
}
