// 1 / (1 + exp(-x)). With e = exp(-|x|) and q = e / (1 + e), it is 1 - q above 0, and e (1 - q) below.

FUNCTION F FN(sigmoid)(F x) {
  const F e = FN(exp)(-fabs(x));
  const F factor = x < K(0.0) ? e : K(1.0);
  return fma(-factor, e / (K(1.0) + e), factor);
}
