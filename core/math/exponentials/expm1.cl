// exp(x) - 1.

RARE F FN(far_expm1)(F x) { return FN(exp)(x) - K(1.0); }

FUNCTION F FN(expm1)(F x) {
  F result = copysign(FN(tame_expm1)(x), x);
  const I is_far = fabs(x) > PICK(80.0, 700.0);
  if (RARELY(is_far)) result = is_far ? FN(far_expm1)(x) : result;
  return result;
}
