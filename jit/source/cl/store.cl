// Writes the first `live` lanes, at any alignment.
FUNCTION void FN(store)(__global T* to, int live, F value) {
#if WIDTH == 4
  to[0] = value.x;
  if (live > 1) to[1] = value.y;
  if (live > 2) to[2] = value.z;
  if (live > 3) to[3] = value.w;
#else
  typedef F __attribute__((aligned(sizeof(T)))) Unaligned;
  if (live == WIDTH) {
    *(__global Unaligned*)to = value;
  } else {
#if defined(__AVX512F__) && WIDTH == 16 && BITS == 32
    __builtin_ia32_storedqusi512_mask((int*)(size_t)to, AS_I(value), (1U << live) - 1);
#elif defined(__AVX512F__) && WIDTH == 16 && BITS == 64
    typedef long Half __attribute__((vector_size(64)));
    __builtin_ia32_storedqudi512_mask((long*)(size_t)to, (Half)AS_I(value).lo, (1U << live) - 1);
    __builtin_ia32_storedqudi512_mask((long*)(size_t)to + 8, (Half)AS_I(value).hi, ((1U << live) - 1) >> 8);
#else
    union { F whole; T lane[WIDTH]; } part = {value};
    _Pragma("nounroll") for (int k = 0; k < live; ++k) to[k] = part.lane[k];
#endif
  }
#endif
}
