// One element for each lane of a CPU's vector. Indices that rise slowly, as in resampling or at a clamped edge,
// fit one vector, and a permutation is far cheaper than a gather.
FUNCTION F FN(gather_scattered)(__global const T* from, INDEX base, X offsets) {
#if defined(__AVX512F__) && BITS >= 32 && WIDTH == 16
  const UX steps = AS_UX(offsets) - AS_UX(offsets).s0;
  // One test, as a second would be mispredicted for random indices into a small table.
  if (!FN_X(any)(steps > min((UX)steps.sf, (UX)(WIDTH - 1)))) {
    // It reads nothing past the last lane's element, which may end the array.
    const I window = AS_I(FN(load)(from + base + offsets.s0, steps.sf + 1)), places = TO_I(steps);
#if BITS == 32
    return AS_F(__builtin_ia32_permvarsi512(window, places));
#else
    typedef long Half __attribute__((vector_size(64)));
    return AS_F((I)(as_long8(__builtin_ia32_vpermi2varq512((Half)window.lo, (Half)places.lo, (Half)window.hi)),
                    as_long8(__builtin_ia32_vpermi2varq512((Half)window.lo, (Half)places.hi, (Half)window.hi))));
#endif
  }
#endif
  return FN(gather)(from, base, offsets);
}
