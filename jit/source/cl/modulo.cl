// The remainder of a truncating division of integers. It cannot trap, and x % 0 is 0.
FUNCTION F FN(modulo)(F a, F b) {
#if WIDTH > 1
  // A CPU divides lane by lane, and a GPU in software. A periodic index seldom needs that, as it wraps at most once.
  // If it need not wrap, the difference wraps instead. A divisor with its top two bits clear rules out a negative `a`.
  const U once = min(AS_U(a), AS_U(a) - AS_U(b));
  if (!FN_I(any)(once >= (AS_U(b) >> (BITS - 2) == 0 ? AS_U(b) : (U)0))) return AS_F(once);
#endif
#if SIGNED
  return a % (b == 0 || b == -1 ? (F)1 : b);
#else
  return a % (b == 0 ? (F)1 : b);
#endif
}
