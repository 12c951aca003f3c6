// The device's own square root. NVIDIA's native_sqrt spends three more instructions on keeping denormals.
#if NVIDIA
FUNCTION float FN(fast_sqrt_of_lane)(float x) {
  float result;
  asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}
FUNCTION F FN(fast_sqrt)(F x) { return MAP(FN(fast_sqrt_of_lane), x); }
#else
FUNCTION F FN(fast_sqrt)(F x) { return native_sqrt(x); }
#endif
