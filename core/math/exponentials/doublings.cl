// The r in exp(x) = 2^n exp(r), with |r| <= ln 2 / 2. It sets *rounded to n + ROUNDER.

FUNCTION F FN(doublings)(F x, F* rounded) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F log2_e = K(0x1.715476p+0);
  const F ln2_high = K(0x1.62e43p-1);
  const F ln2_low = K(-0x1.05c61p-29);
#else
  const F log2_e = K(0x1.71547652b82fep+0);
  const F ln2_high = K(0x1.62e42fefa39efp-1);
  const F ln2_low = K(0x1.abc9e3b39803fp-56);
#endif
  // END GENERATED
  *rounded = fma(x, log2_e, ROUNDER);
  const F n = *rounded - ROUNDER;
  return fma(n, -ln2_low, fma(n, -ln2_high, x));
}
