// Adds the first `live` values at their positions, which no other value has. Positions outside are skipped.
FUNCTION void FN(scatter_add_distinct)(__global T* to, ulong size, L positions, F values, int live) {
  const union { L whole; ulong lane[WIDTH]; } at = {positions};
  const union { F whole; T lane[WIDTH]; } value = {values};
  for (int k = 0; k < WIDTH; ++k) {
    if (k < live && at.lane[k] < size) to[at.lane[k]] += value.lane[k];
  }
}
