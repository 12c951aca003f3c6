// Takes the first `live` values through one step of a scatter that sums in fixed point. Positions outside are skipped.
// jit/emit/sum_steps.hpp describes the steps, and begin_sum_step.cl defines their names.

// A value of the guessed level is added at once. Its sum then stands for its level, unless that has come back to 0.
FUNCTION void FN(find_level)(FN_ONE(sum_table) table, uint* notes, ulong position, T value, uint level) {
  const INDEX slot = FN_ONE(slot_of)(table, position, true);
  if (level == notes[GUESS]) {
    ulong high;
    const ulong low = FN_ONE(fixed_term)(value, level, &high);
    if (!FN_ONE(add_to_slot)(table, slot, low, high)) return;
  } else if (notes[GUESS] != 0 && value != 0 && (level & NOT_FINITE) == 0) {
    notes[SEEN] |= level < notes[GUESS] ? BELOW_GUESS : ABOVE_GUESS;
  }
  FN_ONE(raise_level)(table.levels + slot, level);
}

FUNCTION void FN(add_term)(FN_ONE(sum_table) table, const uint* notes, ulong position, T value, uint own_level) {
  const bool was_added = own_level == notes[GUESS];
  if (was_added && (notes[OTHERS] & ABOVE_GUESS) == 0) return;
  const INDEX slot = FN_ONE(slot_of)(table, position, false);
  const uint level = min(table.levels[slot], 255u);
  if (was_added && level == own_level) return;
  ulong high;
  const ulong low = FN_ONE(fixed_term)(value, level, &high);
  if ((low | high) != 0) FN_ONE(add_to_slot)(table, slot, low, high);
}

FUNCTION void FN(scatter_sum)(int step, __global uchar* memory, INDEX slots, INDEX targets, GROUP_SPACE BIN_WORD* words,
                              GROUP_SPACE uint* levels, int bin_count, uint* notes, L positions, F values, int live) {
  const FN_ONE(sum_table) table = FN_ONE(table_at)(memory, slots, targets);
  const FN_ONE(sum_bins) bins = {words, (GROUP_SPACE uchar*)levels, bin_count};
  // What is skipped becomes -0 at position 0, which changes nothing.
  const L skips = (TO_L(IOTA) >= (long)live) | (AS_UL(positions) >= (ulong)targets);
  values = TO_I(skips) ? -(F)0 : values;
  const union { X whole; INDEX lane[WIDTH]; } at = {TO_X(skips ? (L)0 : positions)};
  const union { F whole; T lane[WIDTH]; } value = {values};
  union { X whole; INDEX lane[WIDTH]; } level = {TO_X(FN(fixed_level)(values))};

  if (bin_count == 0) {
    for (int k = 0; k < WIDTH; ++k) {
      const uint own = level.lane[k];
      if (own == 0) continue;
      if (step == CLEAR && (own & NOT_FINITE) == 0) notes[SEEN] = max(notes[SEEN], own);
      if (step == FIND_LEVELS) FN(find_level)(table, notes, at.lane[k], value.lane[k], own);
      if (step == ADD_TERMS) FN(add_term)(table, notes, at.lane[k], value.lane[k], own);
    }
  } else if (step == FIND_LEVELS) {
    for (int k = 0; k < WIDTH; ++k) FN_ONE(raise_bin)(bins, at.lane[k], level.lane[k]);
  } else {
    for (int k = 0; k < WIDTH; ++k) level.lane[k] = bins.levels[at.lane[k]];
    union { UL whole; ulong lane[WIDTH]; } low, high;
    low.whole = FN(fixed_term)(values, TO_U(level.whole), &high.whole);
    for (int k = 0; k < WIDTH; ++k) FN_ONE(add_to_sum_bin)(bins, table, at.lane[k], low.lane[k], high.lane[k]);
  }
}
