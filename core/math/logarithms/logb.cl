// The exponent of x, as if it were normal.

FUNCTION F FN(logb)(F x) {
  F n;
  const F m = FN(split)(fabs(x), &n);
  return m < K(1.0) ? n - K(1.0) : n;
}
