// log |gamma(x)|. A positive x has one of three forms, and each starts from log(x).

// The terms cancel near the zeros, so both are kept in two words.
RARE F FN(negative_lgamma)(F x) {
  // BEGIN GENERATED reflected
#if BITS == 32
  const F ln2 = K(0x1.62e43p-1);
#else
  const F ln2 = K(0x1.62e42fefa39efp-1);
#endif
  // END GENERATED
  const F d = fabs(FN(reflection)(x));
  F gamma_low, d_low, sum_low;
  const F of_gamma = FN(wide_log2_gamma)(x > K(-1.0) ? K(1.0) - x : -x, &gamma_low);
  const F of_d = FN(wide_log2)(d, &d_low);
  const F sum = FN(two_sum)(of_gamma, of_d, &sum_low);
  return d > K(0.0) ? fma(sum, -ln2, (sum_low + (gamma_low + d_low)) * -ln2) : (F)INFINITY;
}

FUNCTION F FN(lgamma)(F x) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F ln2_high = K(0x1.62e4p-1);
  const F ln2_low = K(0x1.7f7d1cp-20);
  const F c = K(0x1.acfe3ap-2);
#else
  const F ln2_high = K(0x1.62e42fefa38p-1);
  const F ln2_low = K(0x1.ef35793c7673p-45);
  const F c = K(0x1.acfe390c97d69p-2);
#endif
  // END GENERATED
  F n;
  const F m = FN(split)(x, &n);
  // log(x) is n ln2_high + rest, where the product is exact.
  const F rest = fma(n, ln2_low, FN(reduced_log1p)(m - K(1.0)));
  const F logarithm = fma(n, ln2_high, rest);

  // Below 1/2 it is x q - log(x).
  // BEGIN GENERATED small
#if BITS == 32
  F q = K(-0x1.f80bcep-6);  // The fit's error is 0.03 * 2^-24.
  q = fma(q, x, K(0x1.a09a0cp-4));
  q = fma(q, x, K(-0x1.74eda2p-3));
  q = fma(q, x, K(0x1.0f4446p-2));
  q = fma(q, x, K(-0x1.998ffap-2));
  q = fma(q, x, K(0x1.a5145cp-1));
  q = fma(q, x, K(-0x1.2788acp-1));
#else
  F q_odd = K(0x1.f50ef1570ade9p-10);  // The fit's error is 0.01 * 2^-53.
  q_odd = fma(q_odd, x * x, K(0x1.c5a20d6abadep-6));
  q_odd = fma(q_odd, x * x, K(0x1.1f69f526844aap-4));
  q_odd = fma(q_odd, x * x, K(0x1.9418c31fa3d11p-4));
  q_odd = fma(q_odd, x * x, K(0x1.00eec548653abp-3));
  q_odd = fma(q_odd, x * x, K(0x1.5b4076e9618ffp-3));
  q_odd = fma(q_odd, x * x, K(0x1.1513228eba6e3p-2));
  F q_even = K(-0x1.53bb0c4122fafp-7);
  q_even = fma(q_even, x * x, K(-0x1.97d13e0731e01p-5));
  q_even = fma(q_even, x * x, K(-0x1.6034d5c6887eep-4));
  q_even = fma(q_even, x * x, K(-0x1.c6b5861a6efaep-4));
  q_even = fma(q_even, x * x, K(-0x1.27000c94a9836p-3));
  q_even = fma(q_even, x * x, K(-0x1.a8b9bc0e4fbb2p-3));
  q_even = fma(q_even, x * x, K(-0x1.9a4d55bde3ef9p-2));
  F q = fma(fma(fma(q_odd, x, q_even), x, K(0x1.a51a66252f20cp-1)), x, K(-0x1.2788cfc6fb5fdp-1));
#endif
  // END GENERATED
  const F small = fma(x, q, -logarithm);

  // Up to 3 it is (x - 1) (x - 2) h, which keeps both zeros exact. h is smooth in log(x).
  // BEGIN GENERATED middle
#if BITS == 32
  F h = K(0x1.b606d8p-20);  // The fit's error is 0.21 * 2^-24.
  h = fma(h, logarithm, K(-0x1.817078p-21));
  h = fma(h, logarithm, K(-0x1.d67242p-16));
  h = fma(h, logarithm, K(0x1.5306fep-15));
  h = fma(h, logarithm, K(-0x1.edbe8cp-16));
  h = fma(h, logarithm, K(-0x1.33e14p-11));
  h = fma(h, logarithm, K(0x1.0cc466p-5));
  h = fma(h, logarithm, K(-0x1.f6465cp-3));
  h = fma(h, logarithm, K(0x1.2788dp-1));
#else
  F h_odd = K(-0x1.5a2bddc432fbdp-35);  // The fit's error is 0.08 * 2^-53.
  h_odd = fma(h_odd, logarithm * logarithm, K(0x1.fad83996d71bcp-33));
  h_odd = fma(h_odd, logarithm * logarithm, K(-0x1.a9ac03be2ddf3p-30));
  h_odd = fma(h_odd, logarithm * logarithm, K(0x1.21197e6a9bff7p-27));
  h_odd = fma(h_odd, logarithm * logarithm, K(0x1.c59f085b634dap-26));
  h_odd = fma(h_odd, logarithm * logarithm, K(-0x1.0620b7c8a1de9p-19));
  h_odd = fma(h_odd, logarithm * logarithm, K(0x1.5beb6dfafeda8p-15));
  h_odd = fma(h_odd, logarithm * logarithm, K(-0x1.34058ec541304p-11));
  F h_even = K(0x1.86e55a6b0ad76p-42);
  h_even = fma(h_even, logarithm * logarithm, K(0x1.556bf3188281cp-33));
  h_even = fma(h_even, logarithm * logarithm, K(-0x1.f560afaa62895p-30));
  h_even = fma(h_even, logarithm * logarithm, K(0x1.57c520c485041p-26));
  h_even = fma(h_even, logarithm * logarithm, K(-0x1.ef93cfc8e5496p-23));
  h_even = fma(h_even, logarithm * logarithm, K(0x1.6f0ae3cbc6b5p-19));
  h_even = fma(h_even, logarithm * logarithm, K(-0x1.dce29d2e29fa2p-16));
  h_even = fma(h_even, logarithm * logarithm, K(-0x1.f10208b2537b6p-16));
  h_even = fma(h_even, logarithm * logarithm, K(0x1.0cc495205ece4p-5));
  F h = fma(fma(fma(h_odd, logarithm, h_even), logarithm, K(-0x1.f6465978d46e9p-3)), logarithm, K(0x1.2788cfc6fb619p-1));
#endif
  // END GENERATED
  const F past_one = x - K(1.0);
  const F middle = fma(past_one, past_one, -past_one) * h;

  // Beyond, it has Stirling's form, (x - 1/2) (log(x) - 1) + c + p / x.
  const F inverse = FN(tame_reciprocal)(x > K(0x1p60) ? K(0x1p60) : x);
  const F square = inverse * inverse;
  // BEGIN GENERATED large
#if BITS == 32
  F p = K(0x1.64207ap-11);  // The fit's error is 0.02 * 2^-24.
  p = fma(p, square, K(-0x1.6b0fbp-9));
  p = fma(p, square, K(0x1.555528p-4));
#else
  F p = K(-0x1.66053e195aec7p-5);  // The fit's error is 0.05 * 2^-53.
  p = fma(p, square, K(0x1.308f3b4098b95p-5));
  p = fma(p, square, K(-0x1.0a620ed402273p-6));
  p = fma(p, square, K(0x1.64eddbc7caaf5p-8));
  p = fma(p, square, K(-0x1.e96cc50baa78ap-10));
  p = fma(p, square, K(0x1.b85db1f5b7a6ep-11));
  p = fma(p, square, K(-0x1.380dc7ef8735bp-11));
  p = fma(p, square, K(0x1.a019ed0106445p-11));
  p = fma(p, square, K(-0x1.6c16c1627219cp-9));
  p = fma(p, square, K(0x1.55555555552p-4));
#endif
  // END GENERATED
  const F large = fma(x - K(0.5), fma(n, ln2_high, K(-1.0)) + rest, fma(p, inverse, c));

  F result = x < K(0.5) ? small : x < K(3.0) ? middle : large;
  if (RARELY(x < K(0.0))) result = x < K(0.0) ? FN(negative_lgamma)(x) : result;
  return result;
}
