// split_normal for any x. Where x is not positive and finite, m is 1 and n is the logarithm: an infinity or NaN.

FUNCTION F FN(split)(F x, F* n) {
  F m = FN(split_normal)(x, n);
  const U least = AS_U(PICK(0x1p-126, 0x1p-1022));
  const I unusual = AS_U(x) - least >= AS_U((F)INFINITY) - least;
  if (RARELY(unusual)) {
    F raised_n;
    const F raised_m = FN(split_normal)(x * K(0x1p64), &raised_n);
    const I denormal = x > K(0.0) && x < K(1.0);
    const F logarithm = x == K(0.0) ? -(F)INFINITY : x > K(0.0) ? x : (F)NAN;
    m = unusual ? (denormal ? raised_m : K(1.0)) : m;
    *n = unusual ? (denormal ? raised_n - K(64.0) : logarithm) : *n;
  }
  return m;
}
