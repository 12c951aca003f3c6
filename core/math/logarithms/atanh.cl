// The inverse hyperbolic tangent. For a = |x| it is log1p(2 a / (1 - a)) / 2.

FUNCTION F FN(atanh)(F x) {
  const F a = fabs(x);
  const F inside = K(0.5) * FN(tame_log1p)(a * FN(tame_reciprocal)(fma(a, K(-0.5), K(0.5))));
  const F outside = a == K(1.0) ? (F)INFINITY : (F)NAN;
  return copysign(a < K(1.0) ? inside : outside, x);
}
