// The inverse cosine, in the units of arcsine.cl.

FUNCTION F FN(arccosine)(F x, F radian, F right_angle) {
  I is_folded;
  const F angle = copysign(FN(folded_arcsine)(x, &is_folded), x);
  const F nearer_end = x < K(0.0) ? K(2.0) * right_angle : K(0.0);
  return is_folded ? fma(angle, K(2.0) * radian, nearer_end) : fma(angle, -radian, right_angle);
}
