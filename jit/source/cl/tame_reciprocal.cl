// The correctly rounded 1 / x, for |x| from 2^-120 to 2^120.
#if NVIDIA && BITS == 32
FUNCTION float FN(reciprocal_of_lane)(float x) {
  float result;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}

// NVIDIA's own division also tests the range, and branches once for each lane.
FUNCTION F FN(tame_reciprocal)(F x) {
  const F estimate = MAP(FN(reciprocal_of_lane), x);
  return fma(fma(-x, estimate, K(1.0)), estimate, estimate);
}
#else
FUNCTION F FN(tame_reciprocal)(F x) { return K(1.0) / x; }
#endif
