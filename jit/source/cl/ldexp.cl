// x * 2^n, rounded once. PoCL's own ldexp rounds a denormal result twice.
FUNCTION F FN(ldexp)(F x, I n) {
#if BITS == 32
  const I highest = (I)127, lowest = (I)-126, digits = (I)24;
#else
  const I highest = (I)1023, lowest = (I)-1022, digits = (I)53;
#endif
  // A step down stops short of the denormals, unless the result is 0 anyway. So only the last product rounds.
  for (int k = 0; k < 2; ++k) {
    const I part = n > highest ? highest : n < lowest ? lowest + digits : (I)0;
    x *= AS_F((part + highest) << (digits - 1));
    n -= part;
  }
  return x * AS_F((clamp(n, lowest, highest) + highest) << (digits - 1));
}
