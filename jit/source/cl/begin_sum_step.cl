// What stands before and after the walk over the values, in each step of a scatter that sums in fixed point.
// jit/emit/sum_steps.hpp describes the steps.
#define CLEAR 0
#define FIND_LEVELS 1
#define SETTLE 2
#define ADD_TERMS 3
#define FINISH 4
#define ADD_PLAINLY 5

// A work item's notes. In a mask of turns, bit k stands for its tasks k, k + 32 and so on.
#define GUESS 0
#define HAS_ABOVE 1  // whether some value lies above the guess: of its own, or from ADD_TERMS on, of all
#define SAMPLED 2    // the highest level in its sample
#define TO_WALK 3    // the turns that it takes in this step
#define POSTPONED 4  // those with a value that it could not add at once
#define TURN 5       // that of its current task

// Its walk over the tasks.
#define END 0
#define NEXT 1
#define STRIDE 2

// A GPU's work items alternate, and a CPU's take a stretch each.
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

FUNCTION void FN(begin_sum_step)(int step, __global uchar* memory, INDEX slots, INDEX targets,
                                 GROUP_SPACE BIN_WORD* words, GROUP_SPACE uint* levels, int bin_count, uint* notes,
                                 INDEX items, INDEX item, int guesses, INDEX tasks, INDEX* walk) {
  const FN(sum_table) table = FN(table_at)(memory, slots, targets, items);
  const FN(sum_bins) bins = {words, (GROUP_SPACE uchar*)levels, bin_count};
  notes[GUESS] = guesses && step != CLEAR ? *table.guess : 0;
  const bool follows_guess = step == ADD_TERMS && notes[GUESS] != 0;
  notes[HAS_ABOVE] = follows_guess ? *table.has_above : 0;
  notes[TO_WALK] = follows_guess && !notes[HAS_ABOVE] ? table.postponed[item] : ~0u;
  notes[SAMPLED] = notes[POSTPONED] = 0;
  const bool walks = step == FIND_LEVELS || step == ADD_TERMS || step == ADD_PLAINLY;
  walk[END] = walks && notes[TO_WALK] != 0 ? OWN_END(tasks) : 0;
  walk[NEXT] = OWN_FIRST(tasks);
  walk[STRIDE] = OWN_STRIDE;
  notes[TURN] = 31;

  if (step == CLEAR && guesses && item < GROUP_ITEMS) {
    if (item == 0) *table.guess = *table.has_above = 0;
    // The first work-group samples tasks from all over the scatter.
    const INDEX gap = tasks / (GPU ? GROUP_ITEMS : 16) + 1;
    walk[END] = tasks;
    walk[NEXT] = item * gap;
    walk[STRIDE] = GROUP_ITEMS * gap;
  }
  for (int bin = IN_GROUP; walks && bin < bin_count; bin += GROUP_ITEMS) {
    FN(clear_sum_bin)(bins, bin);
    if (step == ADD_TERMS) bins.levels[bin] = min(table.levels[bin], NO_TERM);
  }
}

// After the last task, it gives one at or beyond the walk's end.
FUNCTION INDEX FN(next_sum_task)(uint* notes, INDEX* walk) {
  const uint ahead = rotate(notes[TO_WALK], ~notes[TURN]);
  const int skipped = ahead & 1 ? 0 : popcount(~ahead & (ahead - 1));
  const INDEX task = walk[NEXT] + skipped * walk[STRIDE];
  walk[NEXT] = task + walk[STRIDE];
  notes[TURN] = (notes[TURN] + 1 + skipped) & 31;
  return task;
}

FUNCTION void FN(clear_slot)(FN(sum_table) table, INDEX slot) {
  table.low[slot] = 0;
  table.high[slot] = 0;
  table.levels[slot] = 0;
}

// A sum shows that the slot has values of the guessed level. If it has higher ones too, it must start again. If it has
// no others, its level stays 0.
FUNCTION void FN(settle_slot)(FN(sum_table) table, INDEX slot, uint guess) {
  if (table.levels[slot] == 0 || (table.low[slot] | table.high[slot]) == 0) return;
  if (table.levels[slot] <= guess) {
    table.levels[slot] = guess;
  } else {
    table.low[slot] = 0;
    table.high[slot] = 0;
  }
}

FUNCTION void FN(finish_slot)(FN(sum_table) table, INDEX slot, uint guess, __global T* to) {
#if !GPU && defined(__clang__) && !defined(__SPIR__)
  // A hash table's elements lie at random places, and a CPU does not look as far ahead as the next of them.
  if (table.slots < table.targets && slot + 32 < table.slots)
    __builtin_prefetch((void*)(size_t)(to + table.keys[slot + 32]));
#endif
  const long low = table.low[slot], high = table.high[slot];
  const uint level = table.levels[slot] != 0 ? table.levels[slot] : (low | high) != 0 ? guess : 0;
  if (level == 0) return;
  to += table.slots < table.targets ? (INDEX)table.keys[slot] - 1 : slot;
  if (level & NOT_FINITE) {
    *to += (level & NOT_FINITE) == NOT_FINITE ? NAN : level & PLUS_INFINITY ? INFINITY : -INFINITY;
  } else {
    *to = FN(fixed_total)(*to, (ulong2)(low, high + (low >> 63)), level);
  }
}

FUNCTION void FN(end_sum_step)(int step, __global uchar* memory, INDEX slots, INDEX targets,
                               GROUP_SPACE BIN_WORD* words, GROUP_SPACE uint* levels, int bin_count, uint* notes,
                               INDEX items, INDEX item, __global T* to) {
  const FN(sum_table) table = FN(table_at)(memory, slots, targets, items);
  const FN(sum_bins) bins = {words, (GROUP_SPACE uchar*)levels, bin_count};
  // Level 1 is never guessed. It holds zeros and denormals, whose terms may leave no trace in a sum's leading word.
  if (step == CLEAR && notes[SAMPLED] > 1) atomic_max(table.guess, notes[SAMPLED]);
  if (step == FIND_LEVELS && notes[HAS_ABOVE]) atomic_or(table.has_above, 1);
  if (step == FIND_LEVELS && notes[GUESS] != 0) table.postponed[item] = notes[POSTPONED];

  for (int bin = IN_GROUP; bin < bin_count; bin += GROUP_ITEMS) {
    if (step == FIND_LEVELS && words[bin] != 0) FN(raise_level)(table, bin, words[bin]);
    if (step == ADD_TERMS) FN(pass_on_sum_bin)(bins, table, bin);
  }

#define FOR_OWN_SLOTS for (INDEX slot = OWN_FIRST(slots), end = OWN_END(slots); slot < end; slot += OWN_STRIDE)
  if (step == CLEAR) FOR_OWN_SLOTS FN(clear_slot)(table, slot);
  if (step == CLEAR && slots < targets) FOR_OWN_SLOTS table.keys[slot] = 0;
  if (step == SETTLE && notes[GUESS] != 0) FOR_OWN_SLOTS FN(settle_slot)(table, slot, notes[GUESS]);
  if (step == FINISH) FOR_OWN_SLOTS FN(finish_slot)(table, slot, notes[GUESS], to);
#undef FOR_OWN_SLOTS
}
#undef END
#undef NEXT
#undef STRIDE
#undef OWN_FIRST
#undef OWN_END
#undef OWN_STRIDE
#undef IN_GROUP
#undef GROUP_ITEMS
