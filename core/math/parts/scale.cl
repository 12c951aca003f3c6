// p 2^n, rounded once, for a positive p and a whole n. If n is huge or infinite, p is ignored.

FUNCTION F FN(scale)(F p, F n) {
  // 2^n can be out of range when the result is not, so it is applied in two halves.
  const F limit = PICK(250.0, 2040.0);
  const U biased_twice = AS_U(n + (ROUNDER + PICK(254.0, 2046.0)));
  const U first_half = biased_twice >> 1 << FRACTION_BITS;
  const F product = p * AS_F(first_half) * AS_F((biased_twice << FRACTION_BITS) - first_half);
  return n > limit ? (F)INFINITY : n < -limit ? K(0.0) : product;
}
