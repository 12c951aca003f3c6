// Takes the first `live` values through one step of a scatter that sums in fixed point. Positions outside are skipped.
// jit/emit/sum_steps.hpp describes the steps, and begin_sum_step.cl defines their names.
//
// Each kind of access has a short loop of its own over the lanes, so that they wait for memory together.
typedef union { X whole; INDEX lane[WIDTH]; } FN(index_lanes);
typedef union { UL whole; ulong lane[WIDTH]; } FN(word_lanes);

// It leaves out the lanes whose level is 0.
FUNCTION FN(index_lanes) FN(slots_of)(FN_ONE(sum_table) table, X positions, X levels, bool claims) {
  const FN(index_lanes) level = {levels};
  FN(index_lanes) at = {positions};
  for (int k = 0; k < WIDTH && table.slots < table.targets; ++k)
    at.lane[k] = level.lane[k] != 0 ? FN_ONE(slot_of)(table, at.lane[k], claims) : 0;
  return at;
}

// Gives a bit for each lane whose sum may have come back to 0.
FUNCTION uint FN(add_to_slots)(FN_ONE(sum_table) table, FN(index_lanes) slot, F values, X levels) {
  FN(word_lanes) low, high, before;
  low.whole = FN(fixed_term)(values, TO_U(levels), &high.whole);
  for (int k = 0; k < WIDTH; ++k)
    before.lane[k] = low.lane[k] != 0 ? FN_ONE(fetch_and_add)(table, table.low + slot.lane[k], low.lane[k]) : 0;
  uint emptied = 0;
  for (int k = 0; k < WIDTH; ++k) {
    if ((low.lane[k] | high.lane[k]) != 0)
      emptied |= (uint)FN_ONE(carry_in_slot)(table, slot.lane[k], before.lane[k], low.lane[k], high.lane[k]) << k;
  }
  return emptied;
}

// A value of the guessed level is added at once. Its sum then stands for its level, unless that has come back to 0.
FUNCTION void FN(find_levels)(FN_ONE(sum_table) table, uint* notes, X positions, F values, X levels) {
  const INDEX guess = notes[GUESS];
  const FN(index_lanes) slot = FN(slots_of)(table, positions, levels, true), level = {levels};
  uint emptied = 0;
  if (guess != 0) {
    emptied = FN(add_to_slots)(table, slot, values, levels == guess ? levels : (X)NO_TERM);
    if (emptied == 0 && !FN_X(any)(levels != guess && levels != 0)) return;
    const X has_term = TO_X(values != 0 && fabs(values) < (F)INFINITY);
    if (FN_X(any)(has_term && levels < guess)) notes[POSTPONED] |= 1u << notes[TURN];
    if (FN_X(any)(has_term && levels > guess)) notes[HAS_ABOVE] = 1;
  }
  for (int k = 0; k < WIDTH; ++k) {
    if (level.lane[k] != 0 && (level.lane[k] != guess || (emptied >> k & 1) != 0))
      FN_ONE(raise_level)(table, slot.lane[k], level.lane[k]);
  }
}

// A value of the guessed level has been added already, unless its element has a higher one.
FUNCTION void FN(add_terms)(FN_ONE(sum_table) table, const uint* notes, X positions, F values, X levels) {
  const INDEX guess = notes[GUESS];
  if (!notes[HAS_ABOVE]) levels = levels == guess ? (X)0 : levels;
  if (!FN_X(any)(levels != 0)) return;
  const FN(index_lanes) slot = FN(slots_of)(table, positions, levels, false);
  FN(index_lanes) found = {levels};
  for (int k = 0; k < WIDTH; ++k)
    found.lane[k] = found.lane[k] != 0 ? min(table.levels[slot.lane[k]], NO_TERM) : NO_TERM;
  FN(add_to_slots)(table, slot, values, levels == guess && found.whole <= guess ? (X)NO_TERM : found.whole);
}

FUNCTION void FN(scatter_sum)(int step, __global uchar* memory, INDEX slots, INDEX targets, GROUP_SPACE BIN_WORD* words,
                              GROUP_SPACE uint* levels, int bin_count, uint* notes, INDEX items, L positions, F values,
                              int live) {
  const FN_ONE(sum_table) table = FN_ONE(table_at)(memory, slots, targets, items);
  const FN_ONE(sum_bins) bins = {words, (GROUP_SPACE uchar*)levels, bin_count};
  // What is skipped becomes -0 at position 0, which changes nothing.
  const L skips = (TO_L(IOTA) >= (long)live) | (AS_UL(positions) >= (ulong)targets);
  values = TO_I(skips) ? -(F)0 : values;
  const FN(index_lanes) at = {TO_X(skips ? (L)0 : positions)};
  FN(index_lanes) level = {TO_X(FN(fixed_level)(values))};

  if (step == CLEAR) {
    for (int k = 0; k < WIDTH; ++k) notes[SAMPLED] = max(notes[SAMPLED], (uint)level.lane[k] & ~NOT_FINITE);
  } else if (bin_count == 0 && step == FIND_LEVELS) {
    FN(find_levels)(table, notes, at.whole, values, level.whole);
  } else if (bin_count == 0) {
    FN(add_terms)(table, notes, at.whole, values, level.whole);
  } else if (step == FIND_LEVELS) {
#pragma unroll
    for (int k = 0; k < WIDTH; ++k) FN_ONE(raise_bin)(bins, at.lane[k], level.lane[k]);
  } else {
#pragma unroll
    for (int k = 0; k < WIDTH; ++k) level.lane[k] = bins.levels[at.lane[k]];
    FN(word_lanes) low, high;
    low.whole = FN(fixed_term)(values, TO_U(level.whole), &high.whole);
#pragma unroll
    for (int k = 0; k < WIDTH; ++k) FN_ONE(add_to_sum_bin)(bins, table, at.lane[k], low.lane[k], high.lane[k]);
  }
}
