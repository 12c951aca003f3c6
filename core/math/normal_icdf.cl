// The inverse of the standard normal distribution function. The middle and the tails each have a polynomial, and
// share one logarithm.

FUNCTION F FN(normal_icdf)(F x) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F split = K(0.015625);
  const F shift = K(4.0);
  const F middle_center = K(-1.375);
  const F tail_center = K(0.1015625);
#else
  const F split = K(0.015625);
  const F shift = K(6.0);
  const F middle_center = K(-1.375);
  const F tail_center = K(0.0703125);
#endif
  // END GENERATED
  // An x outside [0, 1] makes `tail` negative and the logarithm NaN.
  const F tail = x > K(0.5) ? K(1.0) - x : x;
  const F four_x = K(4.0) * x;
  const F logarithm = FN(log)(tail < split ? tail : fma(-four_x, x, four_x));

  // In the middle the result is (x - 1/2) h, where h is smooth in log(4 x (1 - x)).
  const F w = logarithm - middle_center;
  // BEGIN GENERATED middle
#if BITS == 32
  F h = K(0x1.4c41d4p-21);  // The fit's error is 0.28 * 2^-24.
  h = fma(h, w, K(-0x1.ca42a8p-17));
  h = fma(h, w, K(-0x1.44b6bap-14));
  h = fma(h, w, K(0x1.deac66p-12));
  h = fma(h, w, K(0x1.939c86p-8));
  h = fma(h, w, K(0x1.378a76p-8));
  h = fma(h, w, K(-0x1.6a19ep-1));
  h = fma(h, w, K(0x1.b9f8cep+1));
#else
  F h = K(-0x1.a79f688ad1718p-47);  // The fit's error is 0.14 * 2^-53.
  h = fma(h, w, K(-0x1.0fb641c166bc9p-41));
  h = fma(h, w, K(-0x1.c710732151115p-41));
  h = fma(h, w, K(0x1.90bdf6cecf2c1p-36));
  h = fma(h, w, K(0x1.c347ba70aad49p-34));
  h = fma(h, w, K(-0x1.9181fbbd76af7p-31));
  h = fma(h, w, K(-0x1.d402508f8df9p-28));
  h = fma(h, w, K(0x1.b14c0fb065a2dp-27));
  h = fma(h, w, K(0x1.799377caaf3aap-22));
  h = fma(h, w, K(0x1.1af90586d0802p-21));
  h = fma(h, w, K(-0x1.f384284c9922ap-17));
  h = fma(h, w, K(-0x1.43ab713780f65p-14));
  h = fma(h, w, K(0x1.e00d53f951adep-12));
  h = fma(h, w, K(0x1.9398674ba1665p-8));
  h = fma(h, w, K(0x1.37844c4703648p-8));
  h = fma(h, w, K(-0x1.6a19ddcc015cp-1));
  h = fma(h, w, K(0x1.b9f8cdd5e0665p+1));
#endif
  // END GENERATED
  // This avoids rounding x - 1/2.
  const F inner = fma(x, h, K(-0.5) * h);

  // In a tail its magnitude is s + p, where s = sqrt(-2 log(tail)) and p is small and smooth in 1 / (s + shift).
  const F s = sqrt(K(-2.0) * logarithm);
  const F t = FN(reciprocal_estimate)(s + shift);
  const F v = fma(t, fma(-t, s + shift, K(1.0)), t - tail_center);
  // BEGIN GENERATED tail
#if BITS == 32
  F p = K(-0x1.8209p+16);  // The fit's error is 0.15 * 2^-24.
  p = fma(p, v, K(-0x1.107b6ep+13));
  p = fma(p, v, K(-0x1.1d9f2ap+11));
  p = fma(p, v, K(-0x1.3a38c8p+8));
  p = fma(p, v, K(-0x1.60bae4p+6));
  p = fma(p, v, K(-0x1.cb1b4ap+3));
  p = fma(p, v, K(-0x1.48ebf4p+2));
  p = fma(p, v, K(-0x1.e07c1cp-2));
#else
  F p = K(-0x1.051d4819815c8p+96);  // The fit's error is 0.20 * 2^-53.
  p = fma(p, v, K(0x1.4f291142c9923p+89));
  p = fma(p, v, K(0x1.7f5b8fa1b8361p+89));
  p = fma(p, v, K(-0x1.ba94da71b368ap+81));
  p = fma(p, v, K(-0x1.0f56b3593addcp+82));
  p = fma(p, v, K(0x1.01277c9d4ac7bp+74));
  p = fma(p, v, K(0x1.b3e6dc5f969c2p+73));
  p = fma(p, v, K(-0x1.52f1a2c905919p+64));
  p = fma(p, v, K(-0x1.00fa1a0462b69p+65));
  p = fma(p, v, K(0x1.c470e776537cap+56));
  p = fma(p, v, K(0x1.e293d7bce59aep+54));
  p = fma(p, v, K(-0x1.01e5450636067p+45));
  p = fma(p, v, K(-0x1.54218f91c3754p+47));
  p = fma(p, v, K(-0x1.27687a9860732p+41));
  p = fma(p, v, K(-0x1.11eae98d11a8ep+40));
  p = fma(p, v, K(-0x1.7c72674ff535cp+35));
  p = fma(p, v, K(-0x1.616518101987ap+33));
  p = fma(p, v, K(-0x1.5a22426e54f7p+29));
  p = fma(p, v, K(-0x1.e062e0298b06bp+26));
  p = fma(p, v, K(-0x1.28cb3525a5711p+23));
  p = fma(p, v, K(-0x1.688549d992a38p+20));
  p = fma(p, v, K(-0x1.06068d6b5c99bp+17));
  p = fma(p, v, K(-0x1.305784ad94f7ep+14));
  p = fma(p, v, K(-0x1.efd74625c6f11p+10));
  p = fma(p, v, K(-0x1.26817e3ee3493p+8));
  p = fma(p, v, K(-0x1.03e7c719fb845p+5));
  p = fma(p, v, K(-0x1.9484b08014138p+2));
  p = fma(p, v, K(-0x1.7da664d5a866p-2));
#endif
  // END GENERATED
  // At 0 and 1, s is infinite and p means nothing.
  const F outer = tail == K(0.0) ? s : s + p;
  const F signed_outer = x > K(0.5) ? outer : -outer;
  return tail < split ? signed_outer : inner;
}
