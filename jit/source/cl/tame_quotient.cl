// The correctly rounded a / b, for magnitudes from 2^-60 to 2^60. A smaller a must divide exactly.
FUNCTION F FN(tame_quotient)(F a, F b) {
#if NVIDIA && BITS == 32
  // Markstein's correction, which needs a correctly rounded reciprocal.
  const F inverse = FN(tame_reciprocal)(b);
  const F estimate = a * inverse;
  return fma(fma(-b, estimate, a), inverse, estimate);
#else
  return a / b;
#endif
}
