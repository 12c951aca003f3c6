// A quotient, but 0 for 0 over anything and for anything over an infinity.
FUNCTION F FN(over)(F a, F b) {
#if BITS == 32
  const F quotient = FN(divide_field)(a, b);
#else
  const F quotient = a / b;
#endif
  return quotient != quotient && (a == (F)0 || fabs(b) == (F)INFINITY) ? (F)0 : quotient;
}
