// q d, as a term that is then divided by b. A zero beats an infinity or a NaN, and so does a factor that rounds to zero
// over b. That is the case in 1 / (1 + exp(x)), where the derivative of the divisor overflows before the divisor does.

FUNCTION F FN(times_quotient)(F q, F d, F b) {
  const F product = q * d;
  if (RARELY(product - product != K(0.0))) {
    const F other = fabs(q) < (F)INFINITY ? q : d;
    const F slope = fabs(other) * PICK(0x1p100, 0x1p600) <= fabs(b) * PICK(0x1p-50, 0x1p-475) ? K(0.0) : other;
    return fabs(product) < (F)INFINITY ? product : slope == K(0.0) ? K(0.0) : product;
  }
  return product;
}
