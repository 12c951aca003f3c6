// quarter_turns for the angle pi |x|. Only the last step, the product with pi, rounds.

FUNCTION F FN(quarter_turns_of_pi)(F x, U* quadrant) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F pi_high = K(0x1.921fb6p+1);
  const F pi_low = K(-0x1.777a5cp-24);
#else
  const F pi_high = K(0x1.921fb54442d18p+1);
  const F pi_low = K(0x1.1a62633145c07p-53);
#endif
  // END GENERATED
  F a = fabs(x);
  const I too_large_to_round = a > PICK(0x1p20, 0x1p49);
  if (RARELY(too_large_to_round)) a = too_large_to_round ? fma(FN(nearest_whole)(K(0.5) * a), K(-2.0), a) : a;
  const F rounded = fma(a, K(2.0), ROUNDER);
  *quadrant = AS_U(rounded);
  const F rest = fma(rounded - ROUNDER, K(-0.5), a);
  return fma(rest, pi_high, rest * pi_low);
}
