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
    union { F whole; T lane[WIDTH]; } part = {value};
    _Pragma("nounroll") for (int k = 0; k < live; ++k) to[k] = part.lane[k];
  }
#endif
}
