// NaN propagates, and +0 is above -0.
FUNCTION F FN(max)(F a, F b) {
#if AMPERE
#if BITS == 32
  F extreme;
  PTX(max.NaN.f32, extreme, a, b)
  return extreme;
#endif
#endif
#if NVIDIA
  // NVIDIA's own orders the zeros so.
  return isunordered(a, b) ? (F)NAN : fmax(a, b);
#else
  return -FN(min)(-a, -b);
#endif
}
