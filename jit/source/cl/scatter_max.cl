// Raises elements to the first `live` values. Positions outside are skipped.
#if BITS == 64
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif
FUNCTION void FN(scatter_max)(__global T* to, ulong size, L positions, F values, int live) {
  const union { L whole; ulong lane[WIDTH]; } at = {positions};
  const union { F whole; T lane[WIDTH]; } value = {values};
  for (int k = 0; k < WIDTH; ++k) {
    if (k >= live || at.lane[k] >= size) continue;
#if BITS == 64
    atom_max(to + at.lane[k], value.lane[k]);
#else
    atomic_max(to + at.lane[k], value.lane[k]);
#endif
  }
}
