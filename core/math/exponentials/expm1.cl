// exp(x) - 1, as 2^n expm1(r) + (2^n - 1) with x = n ln 2 + r.

RARE F FN(far_expm1)(F x) { return FN(exp)(x) - K(1.0); }

FUNCTION F FN(expm1)(F x) {
  F rounded;
  const F r = FN(doublings)(x, &rounded);
  // p = (expm1(r) - r) / r^2
  // BEGIN GENERATED polynomial
#if BITS == 32
  F p = K(0x1.6b7bap-10);  // The fit's error is 0.24 * 2^-24.
  p = fma(p, r, K(0x1.12291p-7));
  p = fma(p, r, K(0x1.55571p-5));
  p = fma(p, r, K(0x1.5554aep-3));
  p = fma(p, r, K(0x1.fffffep-2));
#else
  F p = K(0x1.ae740c0e98e4cp-26);  // The fit's error is 0.18 * 2^-53.
  p = fma(p, r, K(0x1.28a3161c6754ap-22));
  p = fma(p, r, K(0x1.71de83a42ef26p-19));
  p = fma(p, r, K(0x1.a019a62a672cbp-16));
  p = fma(p, r, K(0x1.a01a0176a30a8p-13));
  p = fma(p, r, K(0x1.6c16c17f4f599p-10));
  p = fma(p, r, K(0x1.1111111118c45p-7));
  p = fma(p, r, K(0x1.55555555520b9p-5));
  p = fma(p, r, K(0x1.555555555553ap-3));
  p = fma(p, r, K(0x1.0000000000005p-1));
#endif
  // END GENERATED
  const F power = AS_F((AS_U(rounded) << FRACTION_BITS) + AS_U(K(1.0)));
  F result = copysign(fma(power, fma(p, r * r, r), power - K(1.0)), x);
  const I is_far = fabs(x) > PICK(80.0, 700.0);
  if (RARELY(is_far)) result = is_far ? FN(far_expm1)(x) : result;
  return result;
}
