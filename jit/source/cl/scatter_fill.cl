// Writes one number at the first `live` positions, which other work items may name too. Positions outside are skipped.
FUNCTION void FN(scatter_fill)(__global T* to, ulong size, L positions, F values, int live) {
  const union { L whole; ulong lane[WIDTH]; } at = {positions};
  const union { F whole; uint word[BITS / 32]; } value = {values};
  for (int k = 0; k < WIDTH; ++k) {
    if (k >= live || at.lane[k] >= size) continue;
    for (int word = 0; word < BITS / 32; ++word) atomic_xchg((volatile __global uint*)(to + at.lane[k]) + word, value.word[word]);
  }
}
