// Adds the first `live` values at their positions: to the bins if there are any. Positions outside are skipped.
FUNCTION void FN(scatter_add)(__global T* to, ulong size, L positions, F values, int live, GROUP_SPACE T* bins,
                              INDEX bin_count, INDEX items) {
  const union { L whole; ulong lane[WIDTH]; } at = {positions};
  const union { F whole; T lane[WIDTH]; } value = {values};
  for (int k = 0; k < WIDTH; ++k) {
    if (k >= live || at.lane[k] >= size) continue;
    if (bin_count > 0) {
      FN_ONE(add_to_bin)(bins + at.lane[k], value.lane[k]);
    } else if (!GPU && items == 1) {
      to[at.lane[k]] = FN_ONE(plain_sum)(to[at.lane[k]], value.lane[k]);
    } else {
      FN_ONE(add_shared)(to + at.lane[k], value.lane[k]);
    }
  }
}
