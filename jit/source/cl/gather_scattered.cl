// One element for each lane of a CPU's vector. Slowly rising indices, as in resampling, fit one register, and a
// permutation is far cheaper than a gather.
FUNCTION F FN(gather_scattered)(__global const T* from, INDEX base, X offsets) {
#if defined(__AVX512F__) && BITS == 32 && WIDTH == 16
  const UX steps = AS_UX(offsets) - AS_UX(offsets).s0;
  // One test, as a second would be mispredicted for random indices into a small table.
  if (!FN_X(any)(steps > min((UX)steps.sf, (UX)(WIDTH - 1)))) {
    // The mask reads nothing past the last lane's element, which may end the array.
    const int* const first = (const int*)(size_t)(from + base + offsets.s0);
    const I window = __builtin_ia32_loaddqusi512_mask(first, (I)0, (2U << steps.sf) - 1);
    return AS_F(__builtin_ia32_permvarsi512(window, TO_I(steps)));
  }
#endif
  return FN(gather)(from, base, offsets);
}
