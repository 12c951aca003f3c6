// asin |x| up to |x| = 1/2. Beyond that it sets *is_folded and gives acos |x| / 2, which is asin(sqrt((1 - |x|) / 2)).

FUNCTION F FN(folded_arcsine)(F x, I* is_folded) {
  const F a = fabs(x);
  const F folded_square = fma(a, K(-0.5), K(0.5));
  const F root = a == K(1.0) ? K(0.0) : FN(tame_sqrt)(folded_square);
  *is_folded = a > K(0.5);
  const F s = *is_folded ? root : a, square = *is_folded ? folded_square : a * a;
  // p = (asin(s) - s) / s^3
  // BEGIN GENERATED polynomial
#if BITS == 32
  F p = K(0x1.5959e8p-5);  // The fit's error is 0.08 * 2^-24.
  p = fma(p, square, K(0x1.8c411ap-6));
  p = fma(p, square, K(0x1.747b76p-5));
  p = fma(p, square, K(0x1.330206p-4));
  p = fma(p, square, K(0x1.5555c8p-3));
#else
  F p_odd = K(0x1.0568079f2efb4p-5);  // The fit's error is 0.13 * 2^-53.
  p_odd = fma(p_odd, square * square, K(0x1.3fea23b888355p-6));
  p_odd = fma(p_odd, square * square, K(0x1.8ec115bab5e48p-7));
  p_odd = fma(p_odd, square * square, K(0x1.1c6bdd7d2f871p-6));
  p_odd = fma(p_odd, square * square, K(0x1.f1c72c357c396p-6));
  F p_even = K(-0x1.09c31079c201bp-6);
  p_even = fma(p_even, square * square, K(0x1.abdf382122a3fp-8));
  p_even = fma(p_even, square * square, K(0x1.c6fe0f48ce3c9p-7));
  p_even = fma(p_even, square * square, K(0x1.6e89f48c2a8ffp-6));
  p_even = fma(p_even, square * square, K(0x1.6db6db4286addp-5));
  F p = fma(fma(fma(p_odd, square, p_even), square, K(0x1.333333336e69fp-4)), square, K(0x1.5555555555391p-3));
#endif
  // END GENERATED
  return fma(p, s * square, s);
}
