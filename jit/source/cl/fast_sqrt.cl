// The device's own square root. NVIDIA's native_sqrt spends three more instructions on keeping denormals.
FUNCTION F FN(fast_sqrt)(F x) {
#if NVIDIA
  F root;
  PTX(sqrt.approx.ftz.f32, root, x)
  return root;
#else
  return native_sqrt(x);
#endif
}
