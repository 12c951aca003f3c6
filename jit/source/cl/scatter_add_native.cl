// Adds the first `live` values at their positions, by NVIDIA's atomic addition of real numbers. In f32 that flushes
// denormals. Positions outside are skipped.
#if NVIDIA
FUNCTION void FN(scatter_add_native)(__global T* to, ulong size, L positions, F values, int live) {
  const union { L whole; ulong lane[WIDTH]; } at = {positions};
  const union { F whole; T lane[WIDTH]; } value = {values};
  for (int k = 0; k < WIDTH; ++k) {
    if (k >= live || at.lane[k] >= size) continue;
#if BITS == 32
    asm volatile("red.global.add.f32 [%0], %1;" : : "l"(to + at.lane[k]), "f"(value.lane[k]) : "memory");
#else
    asm volatile("red.global.add.f64 [%0], %1;" : : "l"(to + at.lane[k]), "d"(value.lane[k]) : "memory");
#endif
  }
}
#endif
