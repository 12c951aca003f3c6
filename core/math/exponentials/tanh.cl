// The hyperbolic tangent, as e / (e + 2) with e = expm1(2 |x|).

FUNCTION F FN(tanh)(F x) {
  // The limit gives 1. A NaN passes the test.
  const F e = FN(tame_expm1)(fabs(x) > K(20.0) ? K(40.0) : K(2.0) * fabs(x));
  return copysign(FN(tame_quotient)(e, e + K(2.0)), x);
}
