// The natural logarithm, as n ln 2 + log(m) with x = 2^n m and sqrt(1/2) <= m < sqrt(2).

FUNCTION F FN(log)(F x) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F ln2 = K(0x1.62e43p-1);
  const F sqrt_half = K(0x1.6a09e6p-1);
#else
  const F ln2 = K(0x1.62e42fefa39efp-1);
  const F sqrt_half = K(0x1.6a09e667f3bcdp-1);
#endif
  // END GENERATED
  // Small arguments are scaled up first. `exponent` is n, in the place of the sign and the exponent field.
#if BITS == 32
  const F infinity = AS_F((U)0x7f800000u), not_a_number = AS_F((U)0x7fc00000u);
  const F normal = x < K(0x1p-120) ? x * K(0x1p32) : x;
  const U exponent = (AS_U(normal) - AS_U(sqrt_half)) & 0xff800000u;
  const F whole = fma(TO_F(AS_I(exponent)), ln2 * K(0x1p-23), x < K(0x1p-120) ? ln2 * K(-32.0) : K(0.0));
#else
  const F infinity = AS_F((U)0x7ff0000000000000ul), not_a_number = AS_F((U)0x7ff8000000000000ul);
  const F normal = x < K(0x1p-1000) ? x * K(0x1p64) : x;
  const U exponent = (AS_U(normal) - AS_U(sqrt_half)) & 0xfff0000000000000ul;
  // AVX2 cannot convert 64-bit integers, so n goes into the low bits of a large number.
  const F carrier = K(0x1p52) + K(2048.0);
  const F whole = (AS_F((exponent >> 52) ^ AS_U(carrier)) - (x < K(0x1p-1000) ? carrier + K(64.0) : carrier)) * ln2;
#endif
  // f = 4 (m - 1), exactly. The 4 keeps the power of two normal for the largest n. Multiplying, where a mask would
  // do, lets infinity through, and the polynomial's positive leading coefficient carries it to the result.
  const F f = fma(normal, AS_F(AS_U(K(4.0)) - exponent), K(-4.0));

  // p = log(m) / f
  // BEGIN GENERATED polynomial
#if BITS == 32
  F p = K(0x1.660894p-22);  // The fit's error is 0.51 * 2^-24.
  p = fma(p, f, K(-0x1.25195ep-19));
  p = fma(p, f, K(0x1.3181ecp-17));
  p = fma(p, f, K(-0x1.5359ap-15));
  p = fma(p, f, K(0x1.98d2bap-13));
  p = fma(p, f, K(-0x1.0004b2p-10));
  p = fma(p, f, K(0x1.5556f4p-8));
  p = fma(p, f, K(-0x1.fffffap-6));
  p = fma(p, f, K(0.25));
#else
  F p = K(0x1.abd38a4dd0a2dp-48);  // The fit's error is 0.07 * 2^-53.
  p = fma(p, f, K(-0x1.eb38b9a3293b7p-45));
  p = fma(p, f, K(0x1.0b529a057973ep-42));
  p = fma(p, f, K(-0x1.d15d104291162p-41));
  p = fma(p, f, K(0x1.cfb90662d92d1p-39));
  p = fma(p, f, K(-0x1.fb6e3d0c74ecep-37));
  p = fma(p, f, K(0x1.11d7fcc672447p-34));
  p = fma(p, f, K(-0x1.24dc47565a97cp-32));
  p = fma(p, f, K(0x1.3b0acc53fa279p-30));
  p = fma(p, f, K(-0x1.555074ef4ca06p-28));
  p = fma(p, f, K(0x1.745d44fcada07p-26));
  p = fma(p, f, K(-0x1.9999c901444f2p-24));
  p = fma(p, f, K(0x1.c71c71d9089a1p-22));
  p = fma(p, f, K(-0x1.fffffef6e2b3p-20));
  p = fma(p, f, K(0x1.24924922450d1p-17));
  p = fma(p, f, K(-0x1.55555556e209ep-15));
  p = fma(p, f, K(0x1.99999999a1803p-13));
  p = fma(p, f, K(-0x1.fffffffffdee9p-11));
  p = fma(p, f, K(0x1.555555555551cp-8));
  p = fma(p, f, K(-0x1.0000000000003p-5));
  p = fma(p, f, K(0.25));
#endif
  // END GENERATED

  const F result = fma(p, f, whole);
  const F outside = x == K(0.0) ? -infinity : not_a_number;
  return x > K(0.0) ? result : outside;
}
