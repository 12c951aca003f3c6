// Whether a comparison holds in any lane.
FUNCTION bool FN(any)(F holds) {
#if WIDTH == 1
  return holds != 0;
#elif GPU
  // NVIDIA's own any() turns the comparisons into numbers, and those back into a comparison.
  return (holds.s0 != 0) | (holds.s1 != 0) | (holds.s2 != 0) | (holds.s3 != 0);
#elif !defined(__clang__) || __clang_major__ < 14 || defined(__SPIR__)
  // The branches below are faster, as PoCL's any() tests one lane at a time. But older compilers lack their built-in, and
  // Oclgrind, which defines __SPIR__, gets it wrong.
  return any(holds);
#elif BITS == 32
  // As plain words, the lanes of a mask that a loop carries are not packed and unpacked in each pass.
  return __builtin_reduce_or(as_long8(holds)) != 0;
#else
  return __builtin_reduce_or(holds) < 0;
#endif
}
