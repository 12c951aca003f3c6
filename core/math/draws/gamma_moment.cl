// The integral of (shift + u)^power exp(k u - x (e^u - 1)) by u, from 0 to infinity if x is above k, and else from 0
// to minus infinity. core/ir/slopes.cpp builds every derivative of a gamma draw from these.
//
// Either way the exponent is concave, and falls from 0. So one Gauss-Legendre rule serves every k, on the stretch where
// the exponential counts. That is short enough if x is above both k and 1, or else k is at least 10.

// (e^u - 1 - u) / u^2, for |u| up to 5.6. It doubles the argument three times, in which all terms are positive.
FUNCTION F FN(exp_rest)(F u) {
  F v = u * K(0.125);
  // BEGIN GENERATED polynomial
#if BITS == 32
  F p = K(0x1.a1f784p-16);  // The fit's error is 0.13 * 2^-24.
  p = fma(p, v, K(0x1.a50fcep-13));
  p = fma(p, v, K(0x1.6c18b2p-10));
  p = fma(p, v, K(0x1.110c3cp-7));
  p = fma(p, v, K(0x1.55555p-5));
  p = fma(p, v, K(0x1.55555ap-3));
  p = fma(p, v, K(0.5));
#else
  F p_odd = K(0x1.63d6463b7524cp-33);  // The fit's error is 0.04 * 2^-53.
  p_odd = fma(p_odd, v * v, K(0x1.ae61050acaa8ep-26));
  p_odd = fma(p_odd, v * v, K(0x1.71de3c4c42383p-19));
  p_odd = fma(p_odd, v * v, K(0x1.a01a019ef7784p-13));
  p_odd = fma(p_odd, v * v, K(0x1.111111111159bp-7));
  F p_even = K(0x1.94b6e4da632b3p-37);
  p_even = fma(p_even, v * v, K(0x1.1eee3000c0a99p-29));
  p_even = fma(p_even, v * v, K(0x1.27e4f9f665b0fp-22));
  p_even = fma(p_even, v * v, K(0x1.a01a01a200153p-16));
  p_even = fma(p_even, v * v, K(0x1.6c16c16c15d1dp-10));
  p_even = fma(p_even, v * v, K(0x1.555555555555ap-5));
  F p = fma(fma(fma(p_odd, v, p_even), v, K(0x1.5555555555554p-3)), v, K(0.5));
#endif
  // END GENERATED
  for (int step = 0; step < 3; ++step, v += v) {
    const F half_slope = fma(K(0.5) * v, p, K(0.5));
    p = fma(half_slope, half_slope, K(0.5) * p);
  }
  return p;
}

// The u at which the exponent has fallen so far that the rest of the integral is lost in rounding.
FUNCTION F FN(end_of_gamma_moment)(F k, F x) {
  const F depth = PICK(20.0, 42.0), gap = x - k;
  const F guess = depth / (fabs(gap) + FN(sqrt)(K(0.5) * depth) * FN(sqrt)(x));
  F u = x > k ? (guess < K(4.0) ? guess : K(4.0)) : -guess;
  for (int step = 0; step < 3; ++step) {
    const F rest = FN(exp_rest)(u), xu = x * u;
    u -= fma(fma(xu, rest, gap), u, -depth) / (gap + fma(xu * u, rest, xu));
  }
  return u;
}

// For powers up to 64.
FUNCTION F FN(small_power)(F base, I power) {
  F result = power > 0 ? base : K(1.0);
  for (int done = 1; done < 64 && ANY(power > done); ++done) result = power > done ? result * base : result;
  return result;
}

FUNCTION F FN(gamma_moment)(F k, F x, F shift, I power) {
  // The bits of each node of the rule on [0, 1], and then of its weight.
  // BEGIN GENERATED rule
#if BITS == 32
  const unsigned int rule[] = {
      0x3be0b9e0u, 0x3c8fd96cu, 0x3d1290bbu, 0x3d2429ecu,
      0x3db0f223u, 0x3d78debau, 0x3e201b25u, 0x3da0f9deu,
      0x3e783155u, 0x3dbdfdc7u, 0x3eae4ea7u, 0x3dd21f8cu,
      0x3ee45683u, 0x3ddc6e21u, 0x3f0dd4bfu, 0x3ddc6e21u,
      0x3f28d8adu, 0x3dd21f8cu, 0x3f41f3abu, 0x3dbdfdc7u,
      0x3f57f937u, 0x3da0f9deu, 0x3f69e1bcu, 0x3d78debau,
      0x3f76d6f4u, 0x3d2429ecu, 0x3f7e3e8cu, 0x3c8fd96cu,
  };
#else
  const unsigned long rule[] = {
      0x3f5d249f9268e8c0ul, 0x3f72afc07ab1c5c9ul, 0x3f83254355155250ul, 0x3f85a3a811ece501ul,
      0x3f976b53db96a48cul, 0x3f90d874b8a226e9ul, 0x3fa59912f0821f27ul, 0x3f96aaf12dc69637ul,
      0x3fb12a6f0ed8947dul, 0x3f9c3707aee4a4e2ul, 0x3fb8e0be59cd9503ul, 0x3fa0b5b9f1c0a7a2ul,
      0x3fc0ebc05a165ff2ul, 0x3fa31c03a8e85de3ul, 0x3fc5f96db08e1bedul, 0x3fa546ebc0db6001ul,
      0x3fcb89b3256d5570ul, 0x3fa72fb5b81c1868ul, 0x3fd0c5a36ad9de94ul, 0x3fa8d0729614b3e3ul,
      0x3fd3f5bf616a76b2ul, 0x3faa2413503ecaa0ul, 0x3fd74b4569d9eea3ul, 0x3fab26787e30dbfbul,
      0x3fdabbd93369f329ul, 0x3fabd47f277562fdul, 0x3fde3cca5b685b7ful, 0x3fac2c0a81eda19dul,
      0x3fe0e19ad24bd240ul, 0x3fac2c0a81eda19dul, 0x3fe2a213664b066cul, 0x3fabd47f277562fdul,
      0x3fe45a5d4b1308aful, 0x3fab26787e30dbfbul, 0x3fe605204f4ac4a7ul, 0x3faa2413503ecaa0ul,
      0x3fe79d2e4a9310b6ul, 0x3fa8d0729614b3e3ul, 0x3fe91d9336a4aaa4ul, 0x3fa72fb5b81c1868ul,
      0x3fea81a493dc7905ul, 0x3fa546ebc0db6001ul, 0x3febc50fe97a6803ul, 0x3fa31c03a8e85de3ul,
      0x3fece3e834c64d60ul, 0x3fa0b5b9f1c0a7a2ul, 0x3feddab21e24ed70ul, 0x3f9c3707aee4a4e2ul,
      0x3feea66ed0f7de0eul, 0x3f96aaf12dc69637ul, 0x3fef44a561234adcul, 0x3f90d874b8a226e9ul,
      0x3fefb36af2abaab7ul, 0x3f85a3a811ece501ul, 0x3feff16db036cb8cul, 0x3f72afc07ab1c5c9ul,
  };
#endif
  // END GENERATED
  const F end = FN(end_of_gamma_moment)(k, x);
  F sum = K(0.0);
  // The smallest terms come first.
  for (int place = (int)(sizeof(rule) / sizeof(rule[0])) - 2; place >= 0; place -= 2) {
    const F u = end * AS_F((U)rule[place]);
    const F density = FN(exp)(-u * fma(x * u, FN(exp_rest)(u), x - k));
    sum = fma(AS_F((U)rule[place + 1]) * density, FN(small_power)(shift + u, power), sum);
  }
  return sum * end;
}
