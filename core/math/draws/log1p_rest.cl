// (w - log(1 + w)) / w^2, which is near 1/2 for a small w. The samplers' likelihoods would cancel without it.

FUNCTION F FN(log1p_rest)(F w) {
  // With s = w / (2 + w), the logarithm is 2 s + 2 s^3 p, and w - 2 s is w s.
  const F r = K(1.0) / (K(2.0) + w), s = w * r, square = s * s;
  // BEGIN GENERATED polynomial
#if BITS == 32
  F p = K(0x1.1ec8p-3);  // The fit's error is 0.08 * 2^-24.
  p = fma(p, square, K(0x1.1ec09ep-3));
  p = fma(p, square, K(0x1.99d1c8p-3));
  p = fma(p, square, K(0x1.555502p-2));
#else
  F p = K(0x1.5c6214987c824p-4);  // The fit's error is 0.01 * 2^-53.
  p = fma(p, square, K(0x1.55c883d243054p-5));
  p = fma(p, square, K(0x1.efd339f08bb94p-5));
  p = fma(p, square, K(0x1.1068119a11c95p-4));
  p = fma(p, square, K(0x1.3b1dd61a5654ap-4));
  p = fma(p, square, K(0x1.745cb43973e0cp-4));
  p = fma(p, square, K(0x1.c71c741b0ea11p-4));
  p = fma(p, square, K(0x1.249249208e9a3p-3));
  p = fma(p, square, K(0x1.99999999a0723p-3));
  p = fma(p, square, K(0x1.5555555555535p-2));
#endif
  // END GENERATED
  F rest = fma(K(-2.0) * s * p, r * r, r);
  const I is_far = !(w > K(-0.5) && w < K(1.0));
  if (ANY(is_far)) rest = is_far ? (w - FN(log)(K(1.0) + w)) / (w * w) : rest;
  return rest;
}
