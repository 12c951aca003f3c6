// Writes the first `live` values at their positions. Positions outside are skipped.
// The values of a narrow type come as ints.
#if BITS < 32
FUNCTION void FN(scatter_replace)(__global T* to, ulong size, L positions, I values, int live) {
  const union { I whole; int lane[WIDTH]; } value = {values};
#else
FUNCTION void FN(scatter_replace)(__global T* to, ulong size, L positions, F values, int live) {
  const union { F whole; T lane[WIDTH]; } value = {values};
#endif
  const union { L whole; ulong lane[WIDTH]; } at = {positions};
  for (int k = 0; k < WIDTH; ++k) {
    if (k < live && at.lane[k] < size) to[at.lane[k]] = (T)value.lane[k];
  }
}
