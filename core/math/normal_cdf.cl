// The standard normal distribution function. The tail beyond a = |x| is exp(g - a^2 / 2) / (a + shift), where g is
// small and smooth in 1 / (a + shift). Calling erfc would magnify the rounding of x / sqrt(2) by x^2.

FUNCTION F FN(normal_cdf)(F x) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F limit = K(14.25);
  const F shift = K(4.0);
  const F center = K(0x1.5ce18p-3);
  const F g0 = K(0x1.28p-5);
#else
  const F limit = K(38.5);
  const F shift = K(4.0);
  const F center = K(0x1.5c28f5c295024p-3);
  const F g0 = K(0x1.125463a568p-5);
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
  F p = K(-0x1.798866p+15);  // The fit's error is 0.57 * 2^-24.
  p = fma(p, v, K(-0x1.66b758p+14));
  p = fma(p, v, K(0x1.8256e2p+9));
  p = fma(p, v, K(0x1.be27ecp+10));
  p = fma(p, v, K(0x1.c1cc1ap+5));
  p = fma(p, v, K(-0x1.015416p+7));
  p = fma(p, v, K(-0x1.14af9cp+4));
  p = fma(p, v, K(0x1.683dcp+3));
  p = fma(p, v, K(0x1.e13e04p+2));
#else
  F p = K(0x1.fadf5594faf4fp+44);  // The fit's error is 0.07 * 2^-53.
  p = fma(p, v, K(0x1.ba2f388c6ca93p+44));
  p = fma(p, v, K(0x1.bd66b6c11db55p+42));
  p = fma(p, v, K(-0x1.93b3d569c683fp+39));
  p = fma(p, v, K(-0x1.2aae391ab5cd3p+39));
  p = fma(p, v, K(0x1.f1646f5ee63a1p+31));
  p = fma(p, v, K(0x1.19fc6045110e2p+35));
  p = fma(p, v, K(0x1.e587816f95ee2p+27));
  p = fma(p, v, K(-0x1.0b331a69d8458p+31));
  p = fma(p, v, K(0x1.a0e9ffaffafe4p+20));
  p = fma(p, v, K(0x1.ff56c77a37d52p+26));
  p = fma(p, v, K(-0x1.8331a101527a4p+20));
  p = fma(p, v, K(-0x1.e5321a933235ep+22));
  p = fma(p, v, K(0x1.39a834be02b6ep+17));
  p = fma(p, v, K(0x1.cb2bfd7be398fp+18));
  p = fma(p, v, K(-0x1.34c0d46d26b94p+13));
  p = fma(p, v, K(-0x1.baf59c8e8773cp+14));
  p = fma(p, v, K(0x1.c0dbc1b560bp+7));
  p = fma(p, v, K(0x1.c3a29301661e8p+10));
  p = fma(p, v, K(0x1.bd686969f8fe5p+5));
  p = fma(p, v, K(-0x1.0199d02443547p+7));
  p = fma(p, v, K(-0x1.11e32fb670697p+4));
  p = fma(p, v, K(0x1.68d2bff48e52fp+3));
  p = fma(p, v, K(0x1.e0bc1fbe6739dp+2));
#endif
  // END GENERATED

  const F tail = FN(scaled_gaussian)(t, residual, g0, p, v, a, K(0.5) * a);
  return x > K(0.0) ? K(1.0) - tail : tail;
}
