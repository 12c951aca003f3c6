// The angle of the point (x, y), in radians.

FUNCTION F FN(atan2)(F y, F x) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F right_angle = K(0x1.921fb6p+0);
#else
  const F right_angle = K(0x1.921fb54442d18p+0);
#endif
  // END GENERATED
  return FN(direction)(y, x, K(1.0), right_angle);
}
