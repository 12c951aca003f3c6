// Two independent standard normals from two random words. Seeded results depend on every bit of this arithmetic, so
// neither the steps nor the coefficients may change.
//
//   u = ((a >> 1) + 1/2) / 2^31, rounded (f32), or ((a >> 12) + 1/2) / 2^52 (f64)
//   x = (the low 23 bits of b) / 2^23 - 1/2 (f32), or (the low 52 bits) / 2^52 - 1/2 (f64)
//   radius = sqrt(-2 log u), negated if the top bit of b is set. In f32, u may round to 1, so 2^-100 is added under the
//            root, which then needs no test for 0
//   first = radius cos(pi x), second = radius sin(pi x)

FUNCTION __attribute__((always_inline)) void FN(box_muller)(U a, U b, F* first, F* second) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F ln2 = K(0x1.62e43p-1);
  const F sqrt_half = K(0x1.6a09e6p-1);
#else
  const F ln2 = K(0x1.62e42fefa39efp-1);
  const F sqrt_half = K(0x1.6a09e667f3bcdp-1);
#endif
  // END GENERATED
  // u = 2^n m with sqrt(1/2) <= m < sqrt(2). `exponent` is n, in the place of the sign and the exponent field.
#if BITS == 32
  const U fraction_mask = (U)0x007fffffu;
  const F u = fma(TO_F(AS_I(a >> 1)), K(0x1p-31), K(0x1p-32));
  const U exponent = (AS_U(u) - AS_U(sqrt_half)) & ~fraction_mask;
  const F scaled_n = TO_F(AS_I(exponent)), step = ln2 * K(-0x1p-22), least_square = K(0x1p-100);
#else
  // AVX2 cannot convert 64-bit integers, so they go into the low bits of a number.
  const U fraction_mask = (U)0x000ffffffffffffful;
  const F u = AS_F((a >> 12) | AS_U(K(1.0))) - (K(1.0) - K(0x1p-53));
  const U exponent = (AS_U(u) - AS_U(sqrt_half)) & ~fraction_mask;
  const F carrier = K(0x1p52) + K(2048.0);
  const F scaled_n = AS_F((exponent >> 52) ^ AS_U(carrier)) - carrier, step = ln2 * K(-2.0), least_square = K(0.0);
#endif
  const F f = AS_F(AS_U(u) - exponent) - K(1.0);

  // p = -2 log(m) / f
  // BEGIN GENERATED logarithm
#if BITS == 32
  F p = K(0x1.9e7864p-3);  // The fit's error is 1.44 * 2^-24.
  p = fma(p, f, K(-0x1.4c5a08p-2));
  p = fma(p, f, K(0x1.614224p-2));
  p = fma(p, f, K(-0x1.97896cp-2));
  p = fma(p, f, K(0x1.ff62bap-2));
  p = fma(p, f, K(-0x1.5559f8p-1));
  p = fma(p, f, K(0x1.00007ap+0));
  p = fma(p, f, K(-0x1.fffffep+0));
#else
  F p = K(0x1.cd62b9db44287p-5);  // The fit's error is 0.25 * 2^-53.
  p = fma(p, f, K(-0x1.02780c3672a3fp-3));
  p = fma(p, f, K(0x1.160b3e4676d49p-3));
  p = fma(p, f, K(-0x1.e9d2ff489acecp-4));
  p = fma(p, f, K(0x1.eef57333144fep-4));
  p = fma(p, f, K(-0x1.0f2eb61c694ffp-3));
  p = fma(p, f, K(0x1.25468150aed56p-3));
  p = fma(p, f, K(-0x1.3b4d3b0f4b62fp-3));
  p = fma(p, f, K(0x1.554d61b5d48c9p-3));
  p = fma(p, f, K(-0x1.7459a08dbd91fp-3));
  p = fma(p, f, K(0x1.9999c6df4dadp-3));
  p = fma(p, f, K(-0x1.c71c8f75d6fe1p-3));
  p = fma(p, f, K(0x1.ffffffa8b0e2cp-3));
  p = fma(p, f, K(-0x1.249248df4ee5fp-2));
  p = fma(p, f, K(0x1.55555554eec51p-2));
  p = fma(p, f, K(-0x1.9999999a35c77p-2));
  p = fma(p, f, K(0x1.0000000000d3bp-1));
  p = fma(p, f, K(-0x1.555555555518ap-1));
  p = fma(p, f, K(0x1.ffffffffffff8p-1));
  p = fma(p, f, K(-2.0));
#endif
  // END GENERATED

  // The sign supplies the other half of the circle. That costs less than swapping sine and cosine by quadrant.
  const F squared_radius = fma(scaled_n, step, fma(p, f, least_square));
  const F radius = AS_F(AS_U(FN(tame_sqrt)(squared_radius)) ^ (b & ((U)1 << (BITS - 1))));
#if NVIDIA
  // The same number in one instruction fewer, where denormals cost nothing.
  const F x = fma(AS_F(b & fraction_mask), AS_F((U)(BITS == 32 ? 0x7e800000ul : 0x7fd0000000000000ul)), K(-0.5));
#else
  const F x = AS_F((b & fraction_mask) | AS_U(K(1.0))) - K(1.5);
#endif
  const F square = x * x;

  // c = cos(pi x)
  // BEGIN GENERATED cosine
#if BITS == 32
  F c = K(0x1.c2a532p-3);  // The fit's error is 0.91 * 2^-24.
  c = fma(c, square, K(-0x1.5502d2p+0));
  c = fma(c, square, K(0x1.03bd9ep+2));
  c = fma(c, square, K(-0x1.3bd3bp+2));
  c = fma(c, square, K(1.0));
#else
  F c = K(0x1.167c30d67178ep-18);  // The fit's error is 0.05 * 2^-53.
  c = fma(c, square, K(-0x1.b695b693a1fa9p-14));
  c = fma(c, square, K(0x1.f9d2561ff3851p-10));
  c = fma(c, square, K(-0x1.a6d1efd02c275p-6));
  c = fma(c, square, K(0x1.e1f506815e3b3p-3));
  c = fma(c, square, K(-0x1.55d3c7e3c0267p+0));
  c = fma(c, square, K(0x1.03c1f081b59a7p+2));
  c = fma(c, square, K(-0x1.3bd3cc9be45dcp+2));
  c = fma(c, square, K(1.0));
#endif
  // END GENERATED

  // s = sin(pi x) / x
  // BEGIN GENERATED sine
#if BITS == 32
  F s = K(0x1.407feep-4);  // The fit's error is 0.47 * 2^-24.
  s = fma(s, square, K(-0x1.328056p-1));
  s = fma(s, square, K(0x1.466b28p+1));
  s = fma(s, square, K(-0x1.4abbd8p+2));
  s = fma(s, square, K(0x1.921fb6p+1));
#else
  F s = K(0x1.8f8d24da50014p-21);  // The fit's error is 0.35 * 2^-53.
  s = fma(s, square, K(-0x1.6f04b30400844p-16));
  s = fma(s, square, K(0x1.e8f020ce65f1fp-12));
  s = fma(s, square, K(-0x1.e307419ce628fp-8));
  s = fma(s, square, K(0x1.5078346aa72a1p-4));
  s = fma(s, square, K(-0x1.32d2cce5e6547p-1));
  s = fma(s, square, K(0x1.466bc67759fcap+1));
  s = fma(s, square, K(-0x1.4abbce625be39p+2));
  s = fma(s, square, K(0x1.921fb54442d18p+1));
#endif
  // END GENERATED

  *first = radius * c;
  *second = radius * (s * x);
}
