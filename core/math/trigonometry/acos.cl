// The inverse cosine, in radians.

FUNCTION F FN(acos)(F x) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F right_angle = K(0x1.921fb6p+0);
#else
  const F right_angle = K(0x1.921fb54442d18p+0);
#endif
  // END GENERATED
  return FN(arccosine)(x, K(1.0), right_angle);
}
