// The remainder of a truncating division, which is always exact. It has the sign of x.

// a - q b for the whole q nearest to `quotient`. If a >= b and this is less than b in size, nothing was rounded.
FUNCTION F FN(take_multiple)(F a, F b, F quotient) { return fma(ROUNDER - (quotient + ROUNDER), b, a); }

// Long division, with digits of about 19 (f32) or 48 (f64) bits.
RARE F FN(long_fmod)(F a, F b) {
  const I is_defined = a < (F)INFINITY && b > K(0.0);
  F rest = is_defined ? a : (F)NAN, b_exponent;
  const F b_significand = FN(split)(b, &b_exponent);
  for (int digit = 0; digit < (BITS == 32 ? 18 : 48) && ANY(rest >= b); ++digit) {
    F exponent;
    FN(split)(rest, &exponent);
    exponent -= PICK(19.0, 48.0);
    const F divisor = exponent > b_exponent ? FN(scale)(b_significand, exponent) : b;
    const F next = FN(take_multiple)(rest, divisor, rest / divisor);
    rest = rest >= b ? (next < K(0.0) ? next + divisor : next) : rest;
  }
  return rest;
}

FUNCTION F FN(fmod)(F x, F y) {
  const F a = fabs(x), b = fabs(y);
  // The result proves itself, so the reciprocal may be wrong outside its range.
  const F nearest = a < b ? a : FN(take_multiple)(a, b, a * FN(tame_reciprocal)(b));
  F rest = nearest < K(0.0) ? nearest + b : nearest;
  const I failed = !(fabs(nearest) < b);
  if (RARELY(failed)) rest = failed ? FN(long_fmod)(a, b) : rest;
  return copysign(rest, x);
}
