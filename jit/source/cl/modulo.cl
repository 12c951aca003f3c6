// The remainder of a truncating division. For integers it cannot trap, and x % 0 is 0.
FUNCTION F FN(modulo)(F a, F b) {
#if !REAL && WIDTH > 1
  // A CPU divides lane by lane, and a GPU in software. A periodic index seldom needs that, as it wraps at most once.
  // If it need not wrap, the difference wraps instead. A divisor with its top two bits clear rules out a negative `a`.
  const U once = min(AS_U(a), AS_U(a) - AS_U(b));
  if (!FN_I(any)(once >= (AS_U(b) >> (BITS - 2) == 0 ? AS_U(b) : (U)0))) return AS_F(once);
#endif
#if !REAL && SIGNED
  return a % (b == 0 || b == -1 ? (F)1 : b);
#elif !REAL
  return a % (b == 0 ? (F)1 : b);
#else
#if BITS == 64 && WIDTH == 16
  // With AVX-512, PoCL 3.1 hangs in fmod of eight doubles.
  const F rest = (F)(fmod(a.s0123, b.s0123), fmod(a.s4567, b.s4567), fmod(a.s89ab, b.s89ab), fmod(a.scdef, b.scdef));
#else
  const F rest = fmod(a, b);
#endif
  // Intel's gives `a` for two subnormal numbers of equal magnitude.
  return fabs(rest) == fabs(b) ? copysign((F)0, a) : rest;
#endif
}
