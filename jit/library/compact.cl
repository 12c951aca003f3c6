// Keeps the elements where a mask holds, or with POSITIONS defined their positions. STORED is an integer of their size,
// and FOUR a vector of those.
// A work-group takes one stretch of the mask, and its results follow those that the tally counts in the others.
#ifdef POSITIONS
#define ELEMENT(i) (i)
#else
#define ELEMENT(i) in[i]
#endif

#if GROUP == 1
// The loops stand apart from the kernel, as in radix_sort.cl.
static __attribute__((noinline)) void FN(compact_stretch)(int own, __global STORED* out, __global const uchar* mask,
                                                          __global const long* tally, __global const STORED* in,
                                                          long stretch) {
  long place = 0;
  for (int k = 0; k < own; ++k) place += tally[k];
  // The next element overwrites one that is not kept, so no branch depends on the mask.
  for (long i = own * stretch, end = place + tally[own]; place < end; ++i) {
    out[place] = ELEMENT(i);
    place += mask[i] != 0;
  }
}

__kernel void FN(compact)(__global STORED* out, __global const uchar* mask, __global const long* tally,
                          __global const STORED* in, long length, long stretch) {
  FN(compact_stretch)(get_global_id(0), out, mask, tally, in, stretch);
}
#else
// A tile has two halves, and a work item takes four neighbours in each. Local memory gathers those that are kept, so
// that the stores lie side by side.
#define HALF_TILE (4 * GROUP)

// Gives a bit for each of four elements that is kept. They start at a multiple of four.
FUNCTION uint FN(compact_read)(STORED* own, __global const uchar* mask, __global const STORED* in, long first, long end) {
  uint kept = 0;
  if (first + 4 <= end) {
    const uchar4 holds = *(__global const uchar4*)(mask + first);
#ifdef POSITIONS
    const FOUR elements = first + (FOUR)(0, 1, 2, 3);
#else
    const FOUR elements = *(__global const FOUR*)(in + first);
#endif
    own[0] = elements.x, own[1] = elements.y, own[2] = elements.z, own[3] = elements.w;
    return (holds.x != 0) | (holds.y != 0) << 1 | (holds.z != 0) << 2 | (holds.w != 0) << 3;
  }
  _Pragma("unroll") for (int k = 0; k < 4; ++k) {
    own[k] = first + k < end ? ELEMENT(first + k) : 0;
    kept |= (first + k < end && mask[first + k] != 0) << k;
  }
  return kept;
}

FUNCTION void FN(compact_gather)(__local STORED* to, const STORED* own, uint kept) {
  _Pragma("unroll") for (int k = 0; k < 4; ++k) {
    if (kept >> k & 1) *to++ = own[k];
  }
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void FN(compact)(__global STORED* out, __global const uchar* mask, __global const long* tally, __global const STORED* in,
                 long length, long stretch) {
  __local STORED tile[2 * HALF_TILE];
  __local ulong wide_room[GROUP + 16];
  __local uint room[GROUP + 16];
  const int item = get_local_id(0);
  ulong share = 0, place;
  for (int k = item; k < get_group_id(0); k += GROUP) share += tally[k];
  FN_UL(sum_before)(share, wide_room, &place);

  const long begin = get_group_id(0) * stretch, end = min(begin + stretch, length);
  for (long first = begin; first < end; first += 2 * HALF_TILE) {
    STORED low[4], high[4];
    const uint low_kept = FN(compact_read)(low, mask, in, first + 4 * item, end);
    const uint high_kept = FN(compact_read)(high, mask, in, first + HALF_TILE + 4 * item, end);
    // Each half of a word counts for one half of the tile.
    uint totals;
    const uint before = FN(sum_before)(popcount(low_kept) | popcount(high_kept) << 16, room, &totals);
    FN(compact_gather)(tile + (before & 0xffff), low, low_kept);
    FN(compact_gather)(tile + (totals & 0xffff) + (before >> 16), high, high_kept);
    barrier(CLK_LOCAL_MEM_FENCE);
    const int count = (totals & 0xffff) + (totals >> 16);
    for (int k = item; k < count; k += GROUP) out[place + k] = tile[k];
    place += count;
  }
}
#endif
