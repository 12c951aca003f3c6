// 1 / x to a little over half the precision, for positive x of moderate size. It costs less than a correctly rounded
// division, and its callers correct it with a residual that they need anyway.

FUNCTION F FN(reciprocal_estimate)(F x) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F seed = K(0x1.e62386p+126);
  const F vertex = K(0x1.803eb4p+0);
  const F height = K(0x1.7f827ap-1);
#else
  const F seed = K(0x1.e6238502484bap+1022);
  const F vertex = K(0x1.803eb34ddc392p+0);
  const F height = K(0x1.7f827aad98f47p-1);
#endif
  // END GENERATED
  // A number's bits are nearly its logarithm, so this is within 5.1%.
  const F guess = AS_F(AS_U(seed) - AS_U(x));
  // A parabola in x * guess brings that to 2^-14.9.
  const F distance = fma(-x, guess, vertex);
  const F t = guess * fma(distance, distance, height);
#if BITS == 32
  return t;
#else
  return fma(fma(-x, t, K(1.0)), t, t);
#endif
}
