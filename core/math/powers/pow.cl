// x^y, with C's rules for a negative x and for special values.

// Takes powr(|x|, y), and changes it only where x is not positive or it is NaN.
RARE F FN(mend_power)(F power, F x, F y) {
  const I is_whole = FN(nearest_whole)(y) == y;
  const I is_odd = is_whole && FN(nearest_whole)(K(0.5) * y) != K(0.5) * y;
  const I is_complex = x < K(0.0) && x > -(F)INFINITY && !is_whole;
  const I is_one = y == K(0.0) || x == K(1.0) || (x == K(-1.0) && fabs(y) == (F)INFINITY);
  const F with_sign = is_odd ? copysign(power, x) : power;
  return is_one ? K(1.0) : is_complex ? (F)NAN : with_sign;
}

FUNCTION F FN(pow)(F x, F y) {
  F power = FN(powr)(fabs(x), y);
  if (RARELY(!(x > K(0.0)) || power != power)) power = FN(mend_power)(power, x, y);
  return power;
}
