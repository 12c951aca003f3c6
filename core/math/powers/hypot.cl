// sqrt(x^2 + y^2), with no overflow or underflow on the way.

// The sum of squares is rounded only once, so a length that can be represented comes out exactly.
FUNCTION F FN(tame_hypot)(F large, F small) {
  const F square = large * large;
  const F sum = fma(small, small, square);
  return FN(tame_sqrt)(sum + (fma(small, small, square - sum) + fma(large, large, -square)));
}

RARE F FN(extreme_hypot)(F large, F small) {
  const F up = PICK(0x1p100, 0x1p700), down = PICK(0x1p-100, 0x1p-700);
  const F there = large < K(1.0) ? up : down, back = large < K(1.0) ? down : up;
  const F result = large == K(0.0) ? small : FN(tame_hypot)(large * there, small * there) * back;
  return large == (F)INFINITY || small == (F)INFINITY ? (F)INFINITY : result;
}

FUNCTION F FN(hypot)(F x, F y) {
  const I is_wide = fabs(x) > fabs(y);
  const F large = is_wide ? fabs(x) : fabs(y), small = is_wide ? fabs(y) : fabs(x);
  F result = FN(tame_hypot)(large, small);
  const I extreme = !(large > PICK(0x1p-45, 0x1p-400) && large < PICK(0x1p60, 0x1p400));
  if (RARELY(extreme)) result = extreme ? FN(extreme_hypot)(large, small) : result;
  return result;
}
