// log(2^doublings x), out of line. It serves arguments outside a domain, and those so large that adding 1 changes
// nothing.

RARE F FN(far_log)(F x, F doublings) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F ln2 = K(0x1.62e43p-1);
#else
  const F ln2 = K(0x1.62e42fefa39efp-1);
#endif
  // END GENERATED
  F n;
  const F m = FN(split)(x, &n);
  return fma(n + doublings, ln2, FN(reduced_log1p)(m - K(1.0)));
}
