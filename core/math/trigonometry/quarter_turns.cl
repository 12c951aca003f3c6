// The r in x = n pi/2 + r, with |r| at most about pi/4, by Cody and Waite's method. The low bits of *quadrant hold n.
// Where *is_far is set, three words of pi/2 are too few, and far_quarter_turns must do the work.

FUNCTION F FN(quarter_turns)(F x, U* quadrant, I* is_far) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F limit = K(0x1p+17);
  const F inverse = K(0x1.45f306p-1);
  const F quarter_high = K(0x1.921fb4p+0);
  const F quarter_middle = K(0x1.4442dp-24);
  const F quarter_low = K(0x1.846988p-48);
#else
  const F limit = K(0x1p+40);
  const F inverse = K(0x1.45f306dc9c883p-1);
  const F quarter_high = K(0x1.921fb54442d18p+0);
  const F quarter_middle = K(0x1.1a62633145c06p-54);
  const F quarter_low = K(0x1.c1cd129024e08p-107);
#endif
  // END GENERATED
  const F rounded = fma(x, inverse, ROUNDER);
  const F n = rounded - ROUNDER;
  *quadrant = AS_U(rounded);
  *is_far = fabs(x) > limit;
  // All three words are positive, which keeps the sign of a zero.
  return fma(n, -quarter_low, fma(n, -quarter_middle, fma(n, -quarter_high, x)));
}
