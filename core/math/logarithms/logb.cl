// The exponent of x, as if it were normal.

RARE F FN(extreme_logb)(F a) {
  F n;
  const F m = FN(split)(a, &n);
  return m < K(1.0) ? n - K(1.0) : n;
}

FUNCTION F FN(logb)(F x) {
  const F bias = PICK(127.0, 1023.0);
  F exponent = AS_F((AS_U(x) << 1 >> (FRACTION_BITS + 1)) + AS_U(ROUNDER)) - (ROUNDER + bias);
  const I extreme = fabs(exponent) >= bias;
  if (RARELY(extreme)) exponent = extreme ? FN(extreme_logb)(fabs(x)) : exponent;
  return exponent;
}
