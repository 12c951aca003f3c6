// The device's own logarithm of a normal number. NVIDIA's native_log2 spends three more instructions on denormals.
#if NVIDIA
FUNCTION float FN(fast_log2_of_lane)(float x) {
  float result;
  asm("lg2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}
FUNCTION F FN(fast_log2)(F x) { return MAP(FN(fast_log2_of_lane), x); }
#else
FUNCTION F FN(fast_log2)(F x) { return native_log2(x); }
#endif
