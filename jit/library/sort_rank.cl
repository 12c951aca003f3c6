// Ranks rise as the elements do. Both zeros have one rank, and every NaN has the last.
FUNCTION U FN(sort_rank)(T element) {
  const U bits = AS_U(element), top = (U)1 << (BITS - 1);
#if REAL
  const U negative = AS_U(AS_I(bits) >> (BITS - 1)), magnitude = bits & ~top;
  return magnitude > AS_U((T)INFINITY) ? ~(U)0 : top + ((magnitude ^ negative) - negative);
#else
  return SIGNED ? bits ^ top : bits;
#endif
}
