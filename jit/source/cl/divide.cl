// Integer division that cannot trap: x / 0 is 0, and the least integer over -1 wraps.
FUNCTION F FN(divide)(F a, F b) {
#if SIGNED
  const F quotient = a / (b == 0 || b == -1 ? (F)1 : b);
  return b == 0 ? (F)0 : b == -1 ? AS_F(-AS_U(a)) : quotient;
#else
  const F quotient = a / (b == 0 ? (F)1 : b);
  return b == 0 ? (F)0 : quotient;
#endif
}
