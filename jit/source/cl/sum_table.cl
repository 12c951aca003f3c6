// The table in which a scatter sums real numbers as whole ones. core/ir/fixed_point.hpp gives its size.
//
// A slot's sum is high * 2^64 + low, and both words are signed. So a sum of f32 values seldom touches its high word,
// even if it changes sign.
//
// A level may also hold flags for the infinities, which lie above all levels.
#define PLUS_INFINITY 0x40000000u
#define MINUS_INFINITY 0x80000000u
#define NOT_FINITE (PLUS_INFINITY | MINUS_INFINITY)
#define NO_TERM 255u  // a level at which every number is 0 units

#if BITS == 64 || WIDE || defined(cl_khr_int64_base_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define HAS_LONG_ATOMICS 1
#else
#define HAS_LONG_ATOMICS 0
#endif

typedef struct {
  __global uint* guess;      // the level that most elements are expected to have, or 0
  __global uint* has_above;  // whether any value has a higher one
  __global long* low;
  __global I* high;
  __global uint* levels;
  __global UX* keys;  // if it has fewer slots than there are targets: each one's position plus 1, or 0
  __global uint* postponed;  // after a guess, a note of each work item
  INDEX slots, targets;
  bool is_own;  // no other work item uses it, so it needs no atomics
} FN(sum_table);

FUNCTION FN(sum_table) FN(table_at)(__global uchar* memory, INDEX slots, INDEX targets, INDEX items) {
  const INDEX even = slots + (slots & 1);
  FN(sum_table) table;
  table.guess = (__global uint*)memory;
  table.has_above = table.guess + 1;
  table.low = (__global long*)memory + 1;
  table.high = (__global I*)(table.low + even);
  table.levels = (__global uint*)(table.high + even);
  table.keys = (__global UX*)(table.levels + even);
  table.postponed = (__global uint*)(table.keys + (slots < targets ? even : 0));
  table.slots = slots;
  table.targets = targets;
  table.is_own = !GPU && items == 1;
  return table;
}

// With `claims`, a position that has no slot yet takes a free one. Half of them stay free, so the search is short.
FUNCTION INDEX FN(slot_of)(FN(sum_table) table, ulong position, bool claims) {
  if (table.slots == table.targets) return position;
  const UX key = position + 1;
  const ulong mixed = position * 0x9e3779b97f4a7c15ul;
  INDEX slot = mul_hi((mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15ul, (ulong)table.slots);
  for (INDEX tries = 0; tries < table.slots; ++tries) {
#if WIDE
    const UX seen = claims && !table.is_own ? atom_cmpxchg(table.keys + slot, 0, key) : table.keys[slot];
#else
    const UX seen = claims && !table.is_own ? atomic_cmpxchg(table.keys + slot, 0, key) : table.keys[slot];
#endif
    if (seen == 0 || seen == key) break;
    slot = slot + 1 == table.slots ? 0 : slot + 1;
  }
  if (claims && table.is_own) table.keys[slot] = key;
  return slot;
}

FUNCTION void FN(raise_level)(FN(sum_table) table, INDEX slot, uint to) {
  __global uint* const level = table.levels + slot;
  if (table.is_own) {
    *level = max(*level, to) | ((*level | to) & NOT_FINITE);
  } else if (to & NOT_FINITE) {
    atomic_or(level, to);
  } else {
    atomic_max(level, to);
  }
}

// Adds to a word of the table, and gives what it held. Without atomics of 64 bits, each half is added to by itself. The
// result may then mix two moments, but it still tells what the addition carried from each half.
FUNCTION long FN(fetch_and_add)(FN(sum_table) table, __global long* word, ulong addend) {
  if (table.is_own) {
    const long before = *word;
    *word = before + addend;
    return before;
  }
#if HAS_LONG_ATOMICS
  return atom_add((__global ulong*)word, addend);
#else
  __global uint* const halves = (__global uint*)word;
  const ulong lower = atomic_add(halves, (uint)addend);
  return (ulong)atomic_add(halves + 1, (uint)((lower + addend) >> 32)) << 32 | lower;
#endif
}

// Completes the addition of a term, whose low word has been added to one that held `before`. Gives whether the sum's
// leading digits may now be 0.
FUNCTION bool FN(carry_in_slot)(FN(sum_table) table, INDEX slot, ulong before, ulong low, ulong high) {
  // The high word takes the carry, and makes up for a change in the low word's sign.
  const ulong after = before + low;
  high += (after < low) - (before >> 63) + (after >> 63);
#if BITS == 32
  if (high != 0) atomic_add((__global uint*)table.high + slot, (uint)high);
  return after >> 32 == 0;
#else
  return high != 0 && FN(fetch_and_add)(table, table.high + slot, high) + high == 0;
#endif
}

FUNCTION void FN(add_to_slot)(FN(sum_table) table, INDEX slot, ulong low, ulong high) {
  FN(carry_in_slot)(table, slot, FN(fetch_and_add)(table, table.low + slot, low), low, high);
}
#undef HAS_LONG_ATOMICS
