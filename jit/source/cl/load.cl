// Adjacent elements at any alignment. Lanes past the `live` ones repeat the last of those.
FUNCTION F FN(load)(__global const T* from, int live) {
#if WIDTH == 4
  if (live == WIDTH) return LOAD(0, from);
  return (F)(from[0], from[min(1, live - 1)], from[min(2, live - 1)], from[live - 1]);
#else
  typedef F __attribute__((aligned(sizeof(T)))) Unaligned;
  if (live == WIDTH) return *(__global const Unaligned*)from;
#if defined(__AVX512F__) && WIDTH == 16 && BITS == 32
  const uint mask = (1U << live) - 1;
  return AS_F(__builtin_ia32_loaddqusi512_mask((const int*)(size_t)from, AS_I((F)from[live - 1]), mask));
#elif defined(__AVX512F__) && WIDTH == 16 && BITS == 64
  typedef long Half __attribute__((vector_size(64)));
  const uint mask = (1U << live) - 1;
  const long* const first = (const long*)(size_t)from;
  const Half last = (Half)AS_I((F)from[live - 1]).lo;
  return AS_F((I)(as_long8(__builtin_ia32_loaddqudi512_mask(first, last, mask)),
                  as_long8(__builtin_ia32_loaddqudi512_mask(first + 8, last, mask >> 8))));
#else
  union { F whole; T lane[WIDTH]; } part;
  _Pragma("nounroll") for (int k = 0; k < WIDTH; ++k) part.lane[k] = from[min(k, live - 1)];
  return part.whole;
#endif
#endif
}
