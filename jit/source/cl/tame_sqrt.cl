// The correctly rounded square root of a finite number from 2^-101 up.
FUNCTION F FN(tame_sqrt)(F x) {
#if NVIDIA
#if BITS == 32
  // NVIDIA's own sqrt takes these steps too, but branches around them once for each lane, which keeps the
  // lanes from overlapping.
  F estimate;
  PTX(rsqrt.approx.ftz.f32, estimate, x)
  const F root = x * estimate;
  return fma(fma(-root, root, x), estimate * 0.5f, root);
#endif
#endif
  return sqrt(x);
}
