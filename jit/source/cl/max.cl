// NaN propagates, and +0 is above -0.
#if REAL
#if AMPERE && BITS == 32
FUNCTION float FN(max_of_lanes)(float a, float b) {
  float result;
  asm("max.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
  return result;
}
#endif

FUNCTION F FN(max)(F a, F b) {
#if AMPERE && BITS == 32
  return MAP2(FN(max_of_lanes), a, b);
#elif NVIDIA
  // NVIDIA's own orders the zeros so.
  return isunordered(a, b) ? (F)NAN : fmax(a, b);
#else
  return -FN(min)(-a, -b);
#endif
}
#endif
