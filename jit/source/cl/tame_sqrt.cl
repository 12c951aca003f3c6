// The correctly rounded square root of a finite number from 2^-101 up.
#if NVIDIA && BITS == 32
FUNCTION float FN(rsqrt_of_lane)(float x) {
  float result;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}

// NVIDIA's own sqrt takes these steps too, but branches around them once for each lane, which keeps the lanes from
// overlapping.
FUNCTION F FN(tame_sqrt)(F x) {
  const F estimate = MAP(FN(rsqrt_of_lane), x);
  const F root = x * estimate;
  return fma(fma(-root, root, x), estimate * 0.5f, root);
}
#else
FUNCTION F FN(tame_sqrt)(F x) { return sqrt(x); }
#endif
