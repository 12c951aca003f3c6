// The device's own logarithm of a normal number. NVIDIA's native_log2 spends three more instructions on denormals.
FUNCTION F FN(fast_log2)(F x) {
#if NVIDIA
  F logarithm;
  PTX(lg2.approx.ftz.f32, logarithm, x)
  return logarithm;
#else
  return native_log2(x);
#endif
}
