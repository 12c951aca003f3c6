// The correctly rounded square root.
FUNCTION F FN(sqrt)(F x) {
#if NVIDIA && BITS == 32
  if (__builtin_expect(FN_U(greatest)(AS_U(x) - 0x0d000000u) <= 0x727fffffu, 1)) return FN(tame_sqrt)(x);
  // Zeros are common, as after max(x, 0), so the other numbers take no further branch.
  const I small = x < K(0x1p-101);
  const F root = FN(tame_sqrt)(small ? x * K(0x1p64) : x) * (small ? K(0x1p-32) : K(1.0));
  return x == K(0.0) || x == (F)INFINITY ? x : root;
#else
  return sqrt(x);
#endif
}
