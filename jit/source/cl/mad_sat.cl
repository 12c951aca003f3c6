// a * b + c for integers, limited to their range. NVIDIA's own is wrong for long, and Intel's for uint.
FUNCTION F FN(mad_sat)(F a, F b, F c) {
  const U product = AS_U(a) * AS_U(b), low = product + AS_U(c);
#if SIGNED
  const F high = mul_hi(a, b) + (c >> (BITS - 1)) + (low < product ? (F)1 : (F)0);
  return high == AS_I(low) >> (BITS - 1) ? AS_I(low) : (high >> (BITS - 1)) ^ AS_I((U)-1 >> 1);
#else
  return mul_hi(a, b) != 0 || low < product ? (F)-1 : low;
#endif
}
