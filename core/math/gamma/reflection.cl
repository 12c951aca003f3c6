// The d in gamma(x) = 1 / (d gamma(z)), for a negative x. Here z is |x|, or |x| + 1 if |x| is below 1.
// By Euler's formula d is sin(pi x) / pi, times |x| in the first case. It is 0 at a pole.

FUNCTION F FN(reflection)(F x) {
  const F whole = FN(nearest_whole)(x);
  const F f = x - whole;
  const F square = f * f;
  // p = (sin(pi f) / pi - f) / f^3
  // BEGIN GENERATED polynomial
#if BITS == 32
  F p = K(-0x1.240646p-9);  // The fit's error is 0.00 * 2^-24.
  p = fma(p, square, K(0x1.abcf44p-6));
  p = fma(p, square, K(-0x1.86a61cp-3));
  p = fma(p, square, K(0x1.9f9ca8p-1));
  p = fma(p, square, K(-0x1.a51a66p+0));
#else
  F p = K(0x1.07438fbbbfc1ap-22);  // The fit's error is 0.00 * 2^-53.
  p = fma(p, square, K(-0x1.d3e6a54454eaep-18));
  p = fma(p, square, K(0x1.3746a189066e8p-13));
  p = fma(p, square, K(-0x1.33816997c68e6p-9));
  p = fma(p, square, K(0x1.ac6805cc89ba8p-6));
  p = fma(p, square, K(-0x1.86a8e4720a1ddp-3));
  p = fma(p, square, K(0x1.9f9cb402bc429p-1));
  p = fma(p, square, K(-0x1.a51a6625307d3p+0));
#endif
  // END GENERATED
  const F d = fma(p, f * square, f) * (x > K(-1.0) ? K(1.0) : -x);
  return FN(nearest_whole)(K(0.5) * whole) == K(0.5) * whole ? d : -d;
}
