// The table in which a scatter sums real numbers as whole ones. core/ir/fixed_point.hpp gives its size.
//
// A slot's sum is high * 2^64 + low, and both words are signed. So a sum of f32 values seldom touches its high word,
// even if it changes sign.
//
// A level may also hold flags for the infinities, which lie above all levels.
#define PLUS_INFINITY 0x40000000u
#define MINUS_INFINITY 0x80000000u
#define NOT_FINITE (PLUS_INFINITY | MINUS_INFINITY)

#if BITS == 64 || WIDE || defined(cl_khr_int64_base_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define HAS_LONG_ATOMICS 1
#else
#define HAS_LONG_ATOMICS 0
#endif

typedef struct {
  __global uint* guess;   // the level that most elements are expected to have, or 0
  __global uint* others;  // flags for the values below and above that level
  __global long* low;
  __global I* high;
  __global uint* levels;
  __global UX* keys;  // if it has fewer slots than there are targets: each one's position plus 1, or 0
  INDEX slots, targets;
} FN(sum_table);

FUNCTION FN(sum_table) FN(table_at)(__global uchar* memory, INDEX slots, INDEX targets) {
  const INDEX even = slots + (slots & 1);
  FN(sum_table) table;
  table.guess = (__global uint*)memory;
  table.others = table.guess + 1;
  table.low = (__global long*)memory + 1;
  table.high = (__global I*)(table.low + even);
  table.levels = (__global uint*)(table.high + even);
  table.keys = (__global UX*)(table.levels + even);
  table.slots = slots;
  table.targets = targets;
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
    const UX seen = claims ? atom_cmpxchg(table.keys + slot, 0, key) : table.keys[slot];
#else
    const UX seen = claims ? atomic_cmpxchg(table.keys + slot, 0, key) : table.keys[slot];
#endif
    if (seen == 0 || seen == key) break;
    slot = slot + 1 == table.slots ? 0 : slot + 1;
  }
  return slot;
}

FUNCTION void FN(raise_level)(__global uint* level, uint to) {
  if (to & NOT_FINITE) {
    atomic_or(level, to);
  } else {
    atomic_max(level, to);
  }
}

// These two give what overflows from a signed word in an addition: -1, 0 or 1.
FUNCTION int FN(overflow_of_int)(int before, long addend) { return (before + addend + 0x80000000l) >> 32; }

FUNCTION int FN(add_to_long)(__global long* word, long addend, bool* may_be_zero) {
#if HAS_LONG_ATOMICS
  const long before = atom_add((__global ulong*)word, (ulong)addend), after = (ulong)before + (ulong)addend;
  *may_be_zero = after == 0;
  return ((before ^ after) & (addend ^ after)) >= 0 ? 0 : addend < 0 ? -1 : 1;
#else
  __global uint* const halves = (__global uint*)word;
  const long upper = (addend >> 32) + (atomic_add(halves, (uint)addend) > ~(uint)addend);
  const uint before = atomic_add(halves + 1, (uint)upper);
  *may_be_zero = before + (uint)upper == 0;
  return FN(overflow_of_int)(before, upper);
#endif
}

// Gives whether the word that holds a term's leading digits may now be 0.
FUNCTION bool FN(add_to_slot)(FN(sum_table) table, INDEX slot, ulong low, ulong high) {
  bool may_be_zero;
  high += (low >> 63) + FN(add_to_long)(table.low + slot, low, &may_be_zero);
#if BITS == 32
  if (high != 0) atomic_add((__global uint*)table.high + slot, (uint)high);
#else
  if (high != 0) FN(add_to_long)(table.high + slot, high, &may_be_zero);
#endif
  return may_be_zero;
}
#undef HAS_LONG_ATOMICS
