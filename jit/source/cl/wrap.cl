// The floor of an index, modulo an extent. Indices below twice the extent need no division.
FUNCTION X FN(wrap)(F index, INDEX extent) {
  // As bits, negative numbers and NaN are above every limit.
#if REAL
  const F limit = (F)(T)(2 * min(extent, (INDEX)1 << 23));
#else
  const F limit = (F)(T)(2 * min(extent, (INDEX)0x3fffffff));
#endif
  const bool far = FN_I(any)(AS_U(index) >= AS_U(limit));
  if (__builtin_expect(far, 0)) {
#if REAL
    const L rest = SATURATE_L(index == index ? floor(FN(opaque)(index)) : (F)0) % (long)extent;
#elif SIGNED
    const L rest = TO_L(index) % (long)extent;
#else
    const L rest = TO_L(TO_UL(index) % (ulong)extent);
#endif
    return TO_X(rest < 0 ? rest + (long)extent : rest);
  }
  // Below the extent, the difference wraps to a large number.
  return AS_X(min(AS_UX(TO_X(index)), AS_UX(TO_X(index) - extent)));
}
