// Owen's nested scrambling of a 32-bit fraction, by a hash in the manner of Laine and Karras. Each step changes a bit
// only by those below it, and the reversals make those the more significant ones. The first key makes it uniform.
FUNCTION U FN(reversed)(U x) {
  x = (x >> 1 & 0x55555555U) | (x & 0x55555555U) << 1;
  x = (x >> 2 & 0x33333333U) | (x & 0x33333333U) << 2;
  x = (x >> 4 & 0x0f0f0f0fU) | (x & 0x0f0f0f0fU) << 4;
  x = (x >> 8 & 0x00ff00ffU) | (x & 0x00ff00ffU) << 8;
  return x >> 16 | x << 16;
}

FUNCTION U FN(scramble)(U fraction, U first_key, U second_key) {
  U x = FN(reversed)(fraction);
  x ^= x * 0x9e3779b6U;
  x += first_key;
  x *= second_key | 1U;
  x ^= x * 0x85ebca6aU;
  x += second_key >> 1;
  x ^= x * 0xc2b2ae36U;
  x ^= x * 0x27d4eb2eU;
  return FN(reversed)(x);
}
