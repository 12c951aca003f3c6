// The nth root of x, for an n of 32 bits.

FUNCTION F FN(rootn)(F x, I n) {
  const F degree = n == (I)0 ? (F)NAN : TO_F(n);
  const F y = FN(tame_reciprocal)(degree);
  // Only an odd root takes the sign off x, and puts it on the result.
  const U negated = AS_U(x) & AS_U(n) << (BITS - 1);
  return FN(flip_sign)(FN(wide_power)(FN(flip_sign)(x, negated), y, fma(-y, degree, K(1.0)) * y), negated);
}
