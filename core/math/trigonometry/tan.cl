// The tangent.

RARE F FN(far_tangent)(F x) {
  U quadrant;
  const F r = FN(far_quarter_turns)(x, &quadrant);
  return FN(quadrant_tangent)(r, quadrant);
}

FUNCTION F FN(tan)(F x) {
  U quadrant;
  I is_far;
  const F r = FN(quarter_turns)(x, &quadrant, &is_far);
  F result = FN(quadrant_tangent)(r, quadrant);
  if (RARELY(is_far)) result = is_far ? FN(far_tangent)(x) : result;
  return result;
}
