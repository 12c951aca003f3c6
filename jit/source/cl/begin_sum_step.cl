// What stands before and after the walk over the values, in each step of a scatter that sums in fixed point.
// jit/emit/sum_steps.hpp describes the steps.
#define CLEAR 0
#define FIND_LEVELS 1
#define SETTLE 2
#define ADD_TERMS 3
#define FINISH 4
#define ADD_PLAINLY 5

// A work item's notes.
#define GUESS 0
#define OTHERS 1  // the table's flags
#define SEEN 2    // what it has to tell the table: the highest level of a sample, or such flags
#define BELOW_GUESS 1
#define ABOVE_GUESS 2

// A GPU's work items take turns, and a CPU's take a stretch each.
#if GPU
#define OWN_FIRST(count) item
#define OWN_END(count) (count)
#define OWN_STRIDE items
#define IN_GROUP (INDEX)get_local_id(0)
#define GROUP_ITEMS (INDEX)get_local_size(0)
#else
#define OWN_FIRST(count) item * ((count) / items + 1)
#define OWN_END(count) min((count), (item + 1) * ((count) / items + 1))
#define OWN_STRIDE 1
#define IN_GROUP 0
#define GROUP_ITEMS 1
#endif

// `walk` gets the work item's first task, the end of its tasks, and their distance.
FUNCTION void FN(begin_sum_step)(int step, __global uchar* memory, INDEX slots, INDEX targets,
                                 GROUP_SPACE BIN_WORD* words, GROUP_SPACE uint* levels, int bin_count, uint* notes,
                                 INDEX item, INDEX items, int guesses, INDEX tasks, INDEX* walk) {
  const FN(sum_table) table = FN(table_at)(memory, slots, targets);
  const FN(sum_bins) bins = {words, (GROUP_SPACE uchar*)levels, bin_count};
  notes[GUESS] = guesses && step != CLEAR ? *table.guess : 0;
  notes[OTHERS] = guesses && step == ADD_TERMS ? *table.others : 0;
  notes[SEEN] = 0;
  const bool has_terms_left = notes[GUESS] == 0 || notes[OTHERS] != 0;
  const bool walks = step == FIND_LEVELS || step == ADD_PLAINLY || (step == ADD_TERMS && has_terms_left);
  walk[0] = OWN_FIRST(tasks);
  walk[1] = walks ? OWN_END(tasks) : 0;
  walk[2] = OWN_STRIDE;

  if (step == CLEAR && guesses && item < GROUP_ITEMS) {
    if (item == 0) *table.guess = *table.others = 0;
    // The first work-group samples tasks from all over the scatter.
    const INDEX gap = tasks / (GPU ? GROUP_ITEMS : 16) + 1;
    walk[0] = item * gap;
    walk[1] = tasks;
    walk[2] = GROUP_ITEMS * gap;
  }
  for (int bin = IN_GROUP; walks && bin < bin_count; bin += GROUP_ITEMS) {
    FN(clear_sum_bin)(bins, bin);
    if (step == ADD_TERMS) bins.levels[bin] = min(table.levels[bin], 255u);
  }
}

FUNCTION void FN(clear_slot)(FN(sum_table) table, INDEX slot) {
  table.low[slot] = 0;
  table.high[slot] = 0;
  table.levels[slot] = 0;
  if (table.slots < table.targets) table.keys[slot] = 0;
}

// A sum shows that the slot has values of the guessed level. If it has higher ones too, it must start again.
FUNCTION void FN(settle_slot)(FN(sum_table) table, INDEX slot, uint guess) {
  if ((table.low[slot] | table.high[slot]) == 0) return;
  if (table.levels[slot] <= guess) {
    table.levels[slot] = guess;
  } else {
    table.low[slot] = 0;
    table.high[slot] = 0;
  }
}

FUNCTION void FN(finish_slot)(FN(sum_table) table, INDEX slot, __global T* to) {
  const uint level = table.levels[slot];
  if (level == 0) return;
  to += table.slots < table.targets ? (INDEX)table.keys[slot] - 1 : slot;
  if (level & NOT_FINITE) {
    *to += (level & NOT_FINITE) == NOT_FINITE ? NAN : level & PLUS_INFINITY ? INFINITY : -INFINITY;
  } else {
    const long low = table.low[slot];
    *to = FN(fixed_total)(*to, (ulong2)(low, table.high[slot] + (low >> 63)), level);
  }
}

FUNCTION void FN(end_sum_step)(int step, __global uchar* memory, INDEX slots, INDEX targets,
                               GROUP_SPACE BIN_WORD* words, GROUP_SPACE uint* levels, int bin_count, uint* notes,
                               INDEX item, INDEX items, __global T* to) {
  const FN(sum_table) table = FN(table_at)(memory, slots, targets);
  const FN(sum_bins) bins = {words, (GROUP_SPACE uchar*)levels, bin_count};
  // Level 1 is never guessed. It holds zeros and denormals, whose terms may leave no trace in a sum's leading word.
  if (step == CLEAR && notes[SEEN] > 1) atomic_max(table.guess, notes[SEEN]);
  if (step == FIND_LEVELS && notes[SEEN] != 0) atomic_or(table.others, notes[SEEN]);

  for (int bin = IN_GROUP; bin < bin_count; bin += GROUP_ITEMS) {
    if (step == FIND_LEVELS && words[bin] != 0) FN(raise_level)(table.levels + bin, words[bin]);
    if (step == ADD_TERMS) FN(pass_on_sum_bin)(bins, table, bin);
  }

  if (step != CLEAR && step != FINISH && !(step == SETTLE && notes[GUESS] != 0)) return;
  for (INDEX slot = OWN_FIRST(slots), end = OWN_END(slots); slot < end; slot += OWN_STRIDE) {
    if (step == CLEAR) FN(clear_slot)(table, slot);
    if (step == SETTLE) FN(settle_slot)(table, slot, notes[GUESS]);
    if (step == FINISH) FN(finish_slot)(table, slot, to);
  }
}
#undef OWN_FIRST
#undef OWN_END
#undef OWN_STRIDE
#undef IN_GROUP
#undef GROUP_ITEMS
