// scale(p, n) for p from 1/2 to 2, where `rounded` is n + ROUNDER. One addition makes a normal result.

FUNCTION F FN(quick_scale)(F p, F rounded) {
  const F n = rounded - ROUNDER;
  F result = AS_F(AS_U(p) + (AS_U(rounded) << FRACTION_BITS));
  const I extreme = !(fabs(n) < PICK(125.0, 1021.0));
  if (RARELY(extreme)) result = extreme ? FN(scale)(p, n) : result;
  return result;
}
