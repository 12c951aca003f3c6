// Adjacent elements at any alignment. Lanes past the `live` ones repeat the last of those.
FUNCTION F FN(load)(__global const T* from, int live) {
#if WIDTH == 4
  if (live == WIDTH) return LOAD(0, from);
  return (F)(from[0], from[min(1, live - 1)], from[min(2, live - 1)], from[live - 1]);
#else
  typedef F __attribute__((aligned(sizeof(T)))) Unaligned;
  if (live == WIDTH) return *(__global const Unaligned*)from;
  union { F whole; T lane[WIDTH]; } part;
  _Pragma("nounroll") for (int k = 0; k < WIDTH; ++k) part.lane[k] = from[min(k, live - 1)];
  return part.whole;
#endif
}
