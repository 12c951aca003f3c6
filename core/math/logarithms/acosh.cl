// The inverse hyperbolic cosine, log(x + sqrt(x^2 - 1)).

FUNCTION F FN(acosh)(F x) {
  F result = FN(tame_log1p)((x - K(1.0)) + FN(tame_sqrt)(fma(x, x, K(-1.0))));
  const I unusual = !(x > K(1.0) && x < K(0x1p60));
  if (RARELY(unusual)) {
    const F outside = x == K(1.0) ? K(0.0) : (F)NAN;
    result = unusual ? (x > K(1.0) ? FN(far_log)(x, K(1.0)) : outside) : result;
  }
  return result;
}
