// sin(x + quarters pi/2), for any x.

RARE F FN(far_sine)(F x, unsigned quarters) {
  U quadrant;
  const F r = FN(far_quarter_turns)(x, &quadrant);
  return FN(quadrant_sine)(r, quadrant + (U)quarters);
}

// The branch comes last, so that a sine and a cosine of one number share all the work before it.
FUNCTION F FN(shifted_sine)(F x, unsigned quarters) {
  U quadrant;
  I is_far;
  const F r = FN(quarter_turns)(x, &quadrant, &is_far);
  F result = FN(quadrant_sine)(r, quadrant + (U)quarters);
  if (RARELY(is_far)) result = is_far ? FN(far_sine)(x, quarters) : result;
  return result;
}
