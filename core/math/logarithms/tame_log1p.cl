// log(1 + x) for x above -1 and below 2^100. A zero result is positive.

FUNCTION F FN(tame_log1p)(F x) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F ln2 = K(0x1.62e43p-1);
#else
  const F ln2 = K(0x1.62e42fefa39efp-1);
#endif
  // END GENERATED
  // The rounded sum only chooses n. Then f = (1 + x) / 2^n - 1 comes from x itself.
  const F sum = K(1.0) + x;
  F n;
  const F m = FN(split_normal)(sum, &n);
  const F inverse_power = AS_F(AS_U(K(1.0)) + AS_U(m) - AS_U(sum));
  return fma(n, ln2, FN(reduced_log1p)(fma(x, inverse_power, inverse_power - K(1.0))));
}
