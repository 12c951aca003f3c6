// NaN propagates, and -0 is below +0.
FUNCTION F FN(min)(F a, F b) {
#if AMPERE
#if BITS == 32
  F extreme;
  PTX(min.NaN.f32, extreme, a, b)
  return extreme;
#endif
#endif
#if NVIDIA
  // NVIDIA's own orders the zeros so.
  return isunordered(a, b) ? (F)NAN : fmin(a, b);
#else
  // The two choices differ only in those cases, and OR settles both.
  return AS_F(AS_U(a < b ? a : b) | AS_U(b < a ? b : a));
#endif
}
