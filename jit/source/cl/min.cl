// NaN propagates, and -0 is below +0.
#if REAL
#if AMPERE && BITS == 32
FUNCTION float FN(min_of_lanes)(float a, float b) {
  float result;
  asm("min.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
  return result;
}
#endif

FUNCTION F FN(min)(F a, F b) {
#if AMPERE && BITS == 32
  return MAP2(FN(min_of_lanes), a, b);
#elif NVIDIA
  // NVIDIA's own orders the zeros so.
  return isunordered(a, b) ? (F)NAN : fmin(a, b);
#else
  // The two choices differ only in those cases, and OR settles both.
  return AS_F(AS_U(a < b ? a : b) | AS_U(b < a ? b : a));
#endif
}
#endif
