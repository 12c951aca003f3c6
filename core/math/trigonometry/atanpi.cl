// atan(x) / pi.

FUNCTION F FN(atanpi)(F x) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F radian = K(0x1.45f306p-2);
#else
  const F radian = K(0x1.45f306dc9c883p-2);
#endif
  // END GENERATED
  return FN(arctangent)(x, radian, K(0.5));
}
