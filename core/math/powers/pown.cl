// x^n, for an n of 32 bits.

FUNCTION F FN(pown)(F x, I n) {
  const F y = TO_F(n);
#if BITS == 32
  const F y_low = (TO_F(n & (I)~255) - y) + TO_F(n & (I)255);
#else
  const F y_low = K(0.0);
#endif
  const F power = FN(flip_sign)(FN(wide_power)(fabs(x), y, y_low), AS_U(x) & AS_U(n) << (BITS - 1));
  return n == (I)0 ? K(1.0) : power;
}
