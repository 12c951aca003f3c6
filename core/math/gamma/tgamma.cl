// The gamma function. Between 0 and 16 it steps from gamma(2 + r) by gamma(z + 1) = z gamma(z). Further out that would
// take longer than raising 2 to its logarithm.

RARE F FN(far_gamma)(F x) {
  // The limit gives infinity, or zero for a negative x. A NaN passes the test.
  const F a = fabs(x) > K(200.0) ? K(200.0) : fabs(x);
  F low;
  F logarithm = FN(wide_log2_gamma)(a < K(1.0) ? a + K(1.0) : a, &low);
  logarithm = FN(flip_sign)(logarithm, AS_U(x));
  const F n = (logarithm + ROUNDER) - ROUNDER;
  const F power = FN(wide_exp2)(logarithm - n, FN(flip_sign)(low, AS_U(x)));
  const F divisor = x < K(0.0) ? FN(reflection)(x) : x < K(1.0) ? x : K(1.0);
  const F result = copysign(FN(scale)(power / fabs(divisor), n), divisor);
  return x >= K(0.0) || fabs(divisor) > K(0.0) ? result : (F)NAN;
}

FUNCTION F FN(tgamma)(F x) {
  const I is_far = !(x > K(0x1p-100) && x < K(16.0));
  const F z = is_far ? K(2.0) : x;
  const F rounded = z + ROUNDER;
  const F r = z - (rounded - ROUNDER);
  const I whole = AS_I(rounded) & (I)31;
  // p = gamma(2 + r)
  // BEGIN GENERATED polynomial
#if BITS == 32
  F p = K(0x1.4b5148p-9);  // The fit's error is 0.15 * 2^-24.
  p = fma(p, r, K(-0x1.bf0cccp-9));
  p = fma(p, r, K(0x1.69addep-7));
  p = fma(p, r, K(-0x1.55a1ep-13));
  p = fma(p, r, K(0x1.302ce2p-4));
  p = fma(p, r, K(0x1.4e1c62p-4));
  p = fma(p, r, K(0x1.a5b95cp-2));
  p = fma(p, r, K(0x1.b0ee68p-2));
  p = fma(p, r, K(1.0));
#else
  F p_odd = K(-0x1.5a17f8b97044dp-18);  // The fit's error is 0.09 * 2^-53.
  p_odd = fma(p_odd, r * r, K(-0x1.e783f00718117p-17));
  p_odd = fma(p_odd, r * r, K(-0x1.ff9dce8fe4f0ap-15));
  p_odd = fma(p_odd, r * r, K(-0x1.f93938c8a7af3p-13));
  p_odd = fma(p_odd, r * r, K(-0x1.e21f8858db2bbp-11));
  p_odd = fma(p_odd, r * r, K(-0x1.75e6e77b3f394p-9));
  p_odd = fma(p_odd, r * r, K(-0x1.17f3747005293p-12));
  p_odd = fma(p_odd, r * r, K(0x1.4e239984665a3p-4));
  F p_even = K(0x1.6efd17b638d48p-19);
  p_even = fma(p_even, r * r, K(0x1.dc2de32587ab5p-18));
  p_even = fma(p_even, r * r, K(0x1.00f63ac165ad5p-15));
  p_even = fma(p_even, r * r, K(0x1.fe2f78d091343p-14));
  p_even = fma(p_even, r * r, K(0x1.011b6cc318976p-11));
  p_even = fma(p_even, r * r, K(0x1.13c446e68a684p-9));
  p_even = fma(p_even, r * r, K(0x1.6d7eead1c342bp-7));
  p_even = fma(p_even, r * r, K(0x1.301fbb0f205ffp-4));
  p_even = fma(p_even, r * r, K(0x1.a5b978b96bee7p-2));
  F p = fma(fma(fma(p_odd, r, p_even), r, K(0x1.b0ee6072093c9p-2)), r, K(1.0));
#endif
  // END GENERATED

  // Each factor is exact, and the product keeps what it rounds away.
  F next = r + K(2.0), low = K(0.0);
  F product = whole > (I)2 ? next : K(1.0);
  for (int k = 3; k < 16 && ANY(whole > (I)k); ++k) {
    next += K(1.0);
    const F factor = whole > (I)k ? next : K(1.0);
    low = fma(low, factor, fma(product, factor, -(product * factor)));
    product *= factor;
  }
  const F divisor = whole == (I)0 ? fma(z, z, z) : z;
  F result = fma(p, whole < (I)2 ? FN(tame_reciprocal)(divisor) : product, p * low);
  if (RARELY(is_far)) result = is_far ? FN(far_gamma)(x) : result;
  return result;
}
