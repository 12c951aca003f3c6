// (exp(a) + side exp(-a)) / 2, for a >= 0 and a side of 1 or -1. With a = n ln 2 + r, the addition theorem makes it
// a sum of cosh(r) and sinh(r), so it needs no division.

FUNCTION F FN(hyperbolic)(F a, F side) {
  F rounded;
  const F r = FN(doublings)(a, &rounded);
  const F square = r * r;
  // c = (cosh(r) - 1) / r^2
  // BEGIN GENERATED even
#if BITS == 32
  F c = K(0x1.6d53c8p-10);  // The fit's error is 0.00 * 2^-24.
  c = fma(c, square, K(0x1.5554e2p-5));
  c = fma(c, square, K(0.5));
#else
  F c = K(0x1.28b16e7148e7fp-22);  // The fit's error is 0.03 * 2^-53.
  c = fma(c, square, K(0x1.a019954a395c3p-16));
  c = fma(c, square, K(0x1.6c16c18628378p-10));
  c = fma(c, square, K(0x1.555555554fda6p-5));
  c = fma(c, square, K(0x1.000000000000cp-1));
#endif
  // END GENERATED
  // s = (sinh(r) - r) / r^3
  // BEGIN GENERATED odd
#if BITS == 32
  F s = K(0x1.a28efep-13);  // The fit's error is 0.00 * 2^-24.
  s = fma(s, square, K(0x1.110fe2p-7));
  s = fma(s, square, K(0x1.555556p-3));
#else
  F s = K(0x1.af5fb8763af4dp-26);  // The fit's error is 0.00 * 2^-53.
  s = fma(s, square, K(0x1.71ddf7cd1a318p-19));
  s = fma(s, square, K(0x1.a01a01b01734p-13));
  s = fma(s, square, K(0x1.111111110f638p-7));
  s = fma(s, square, K(0x1.5555555555559p-3));
#endif
  // END GENERATED
  const F even = c * square, odd = fma(s, r * square, r);

  const U exponent = AS_U(rounded) << FRACTION_BITS;
  const F rising = AS_F(AS_U(K(0.5)) + exponent), falling = AS_F(AS_U(K(0.5) * side) - exponent);
  F result = (rising + falling) + fma(rising - falling, odd, (rising + falling) * even);
  const I is_far = a > PICK(80.0, 700.0);
  if (RARELY(is_far)) result = is_far ? FN(scale)(K(1.0) + (even + odd), rounded - (ROUNDER + K(1.0))) : result;
  return result;
}
