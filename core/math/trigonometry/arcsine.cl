// The inverse sine, in units of which a radian has `radian` and a right angle has `right_angle`.

FUNCTION F FN(arcsine)(F x, F radian, F right_angle) {
  I is_folded;
  const F angle = FN(folded_arcsine)(x, &is_folded);
  return copysign(is_folded ? fma(angle, K(-2.0) * radian, right_angle) : angle * radian, x);
}
