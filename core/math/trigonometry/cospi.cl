// cos(pi x). Its zeros are all positive.

FUNCTION F FN(cospi)(F x) {
  U quadrant;
  const F r = FN(quarter_turns_of_pi)(x, &quadrant);
  return FN(quadrant_sine)(r, quadrant + (U)1) + K(0.0);
}
