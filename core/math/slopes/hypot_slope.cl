// a / hypot(a, b), even where that root overflows or is denormal. It is 0 at the origin.

FUNCTION F FN(hypot_slope)(F a, F b) {
  const F scale = FN(unit_scale)(fabs(a) > fabs(b) ? a : b);
  const F x = a * scale, y = b * scale;
  const F cosine = x / FN(sqrt)(fma(x, x, y * y));
  return a == K(0.0) ? a : fabs(a) == (F)INFINITY ? copysign(K(1.0), a) : cosine;
}
