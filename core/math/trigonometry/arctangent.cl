// The inverse tangent, in the units of arcsine.cl. Beyond 1 it is a right angle less atan(1 / x).

FUNCTION F FN(arctangent)(F x, F radian, F right_angle) {
  // The limit gives a right angle. A NaN passes the test.
  const F a = fabs(x) > K(0x1p60) ? K(0x1p60) : fabs(x);
  const I is_steep = a > K(1.0);
  const F angle = FN(reduced_arctangent)(is_steep ? FN(tame_reciprocal)(a) : a);
  return copysign(is_steep ? fma(angle, -radian, right_angle) : angle * radian, x);
}
