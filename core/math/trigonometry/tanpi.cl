// tan(pi x). Its zeros and poles have the signs of sinpi(x) / cospi(x).

FUNCTION F FN(tanpi)(F x) {
  U quadrant;
  const F r = FN(quarter_turns_of_pi)(x, &quadrant);
  const F on_axis = FN(flip_sign)((quadrant & (U)1) != (U)0 ? (F)INFINITY : K(0.0), quadrant << (BITS - 2));
  return FN(flip_sign)(r == K(0.0) ? on_axis : FN(quadrant_tangent)(r, quadrant), AS_U(x));
}
