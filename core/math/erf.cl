// The error function, as -expm1(-w) with w = -log(erfc |x|). One formula serves small and large arguments alike.

FUNCTION F FN(erf)(F x) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F limit = K(4.0);
  const F log2_e = K(0x1.715476p+0);
  const F ln2 = K(0x1.62e43p-1);
#else
  const F limit = K(6.0);
  const F log2_e = K(0x1.71547652b82fep+0);
  const F ln2 = K(0x1.62e42fefa39efp-1);
#endif
  // END GENERATED
#if BITS == 32
  const int fraction_bits = 23;
  const F rounder = K(0x1.8p23) + K(127.0);
#else
  const int fraction_bits = 52;
  const F rounder = K(0x1.8p52) + K(1023.0);
#endif
  // The limit gives 1. A NaN passes the test.
  const F a = fabs(x) > limit ? limit : fabs(x);

  // g = w / a - 1
  // BEGIN GENERATED exponent
#if BITS == 32
  F g = K(0x1.54e72ep-15);  // The fit's error is 0.65 * 2^-24.
  g = fma(g, a, K(-0x1.8ef748p-12));
  g = fma(g, a, K(0x1.47beb6p-10));
  g = fma(g, a, K(0x1.b3e5e4p-13));
  g = fma(g, a, K(-0x1.3c97bcp-6));
  g = fma(g, a, K(0x1.a52152p-4));
  g = fma(g, a, K(0x1.45f296p-1));
  g = fma(g, a, K(0x1.06ebaep-3));
#else
  F g = K(0x1.6706c70153d8dp-47);  // The fit's error is 0.78 * 2^-53.
  g = fma(g, a, K(-0x1.c8cfaddf2df1ap-42));
  g = fma(g, a, K(0x1.07c9013af3154p-37));
  g = fma(g, a, K(-0x1.6a1211a48b1d3p-34));
  g = fma(g, a, K(0x1.4114e442379edp-31));
  g = fma(g, a, K(-0x1.69ba99d616182p-29));
  g = fma(g, a, K(0x1.85c9833ccf705p-28));
  g = fma(g, a, K(0x1.00e6247e0c3bfp-26));
  g = fma(g, a, K(-0x1.98460e4656202p-23));
  g = fma(g, a, K(0x1.dacbbf8ce1ebbp-21));
  g = fma(g, a, K(-0x1.4c53af262f43ep-19));
  g = fma(g, a, K(0x1.e5cdf121f00a6p-19));
  g = fma(g, a, K(0x1.706c42756d8a3p-19));
  g = fma(g, a, K(-0x1.eb5a6481f5ecap-16));
  g = fma(g, a, K(0x1.0d9144e75e122p-14));
  g = fma(g, a, K(0x1.b398542df8e98p-16));
  g = fma(g, a, K(-0x1.35687f5c4e1f3p-11));
  g = fma(g, a, K(0x1.bca6cbf62efc8p-10));
  g = fma(g, a, K(-0x1.b6b6df79bd5f4p-13));
  g = fma(g, a, K(-0x1.396685869cdep-6));
  g = fma(g, a, K(0x1.a4f4e2a18eca2p-4));
  g = fma(g, a, K(0x1.45f306dc9c9cp-1));
  g = fma(g, a, K(0x1.06eba8214db65p-3));
#endif
  // END GENERATED
  const F w = fma(g, a, a);

  // exp(-w) = 2^n exp(r). The low bits of `rounded` hold n plus the exponent bias. One word of ln 2 is enough, since
  // its error is scaled by 2^n.
  const F rounded = fma(w, -log2_e, rounder);
  const F r = fma(rounded - rounder, -ln2, -w);
  const F scale = AS_F(AS_U(rounded) << fraction_bits);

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

  const F magnitude = fma(-scale, fma(p, r * r, r), K(1.0) - scale);
  return AS_F(AS_U(magnitude) | (AS_U(x) & ((U)1 << (BITS - 1))));
}
