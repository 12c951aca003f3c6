// The remainder of a truncating division of integers. It cannot trap, and x % 0 is 0.
FUNCTION F FN(modulo)(F a, F b) {
#if !GPU && WIDTH > 1
  // A CPU divides lane by lane. A periodic index seldom needs that, as it wraps at most once.
  const F once = a >= b ? AS_F(AS_U(a) - AS_U(b)) : a;
  if (!FN_I(any)(once >= b || AS_I(a) < 0 || AS_I(b) < 0)) return once;
#endif
#if SIGNED
  return a % (b == 0 || b == -1 ? (F)1 : b);
#else
  return a % (b == 0 ? (F)1 : b);
#endif
}
