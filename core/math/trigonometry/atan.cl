// The inverse tangent, in radians.

FUNCTION F FN(atan)(F x) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F right_angle = K(0x1.921fb6p+0);
#else
  const F right_angle = K(0x1.921fb54442d18p+0);
#endif
  // END GENERATED
  return FN(arctangent)(x, K(1.0), right_angle);
}
