// The m in x = 2^n m, from about sqrt(1/2) to sqrt(2), for a positive normal x.

FUNCTION F FN(split_normal)(F x, F* n) {
  // A short bound leaves the low half of a double alone, which halves a GPU's work.
  const U lowest = AS_U(K(0x1.6a0ap-1));
  const U shifted = AS_U(x) + (AS_U(K(1.0)) - lowest);
  // AVX2 cannot convert 64-bit integers, so the exponent goes into the low bits of a large number.
  *n = AS_F((shifted >> FRACTION_BITS) + AS_U(ROUNDER)) - (ROUNDER + PICK(127.0, 1023.0));
  return AS_F((shifted & (((U)1 << FRACTION_BITS) - (U)1)) + lowest);
}
