// The nearest whole number, with halves away from zero.
FUNCTION F FN(round)(F x) {
  const F whole = trunc(FN(opaque)(x));
  return fabs(x - whole) >= K(0.5) ? whole + copysign(K(1.0), x) : whole;
}
