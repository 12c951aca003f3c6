// sin(pi x). Its zeros have the sign of x.

FUNCTION F FN(sinpi)(F x) {
  U quadrant;
  const F r = FN(quarter_turns_of_pi)(x, &quadrant);
  return FN(flip_sign)(FN(quadrant_sine)(r, quadrant) + K(0.0), AS_U(x));
}
