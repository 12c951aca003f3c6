// The angle of the point (x, y), in the units of arcsine.cl. It is measured from the nearest axis.

FUNCTION F FN(direction)(F y, F x, F radian, F right_angle) {
  const I is_steep = fabs(y) > fabs(x);
  const F across = is_steep ? fabs(x) : fabs(y), along = is_steep ? fabs(y) : fabs(x);
  // Two zeros or two infinities have no quotient.
  const F diagonal = along == K(0.0) ? K(0.0) : K(0.5) * right_angle;
  const F from_axis = across == along ? diagonal : FN(reduced_arctangent)(across / along) * radian;
  const F turned = FN(flip_sign)(from_axis, AS_U(x));
  const F level_axis = AS_I(x) < (I)0 ? K(2.0) * right_angle : K(0.0);
  return copysign(is_steep ? right_angle - turned : level_axis + turned, y);
}
