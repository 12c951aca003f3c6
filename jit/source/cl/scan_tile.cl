// Scans one tile of a long line, in the order of core/ir/order.hpp. See jit/emit/scan_tiles.cpp.
//
// A work item has a block of 32 elements, and 32 blocks are a span. Tiles publish the totals of their spans, which are
// level 0. The tile that completes 32 totals of one level publishes theirs on the next. The scan of a level at k is
//
//     scan(level, k) = scan(level + 1, k / 32 - 1) + (the totals from k / 32 * 32 to k, in series)
//
// So a tile reads at most one run of 32 totals on each level. It does so twice if it is the first of a run.
#define LEVELS 5           // above level 0, which is enough for 2^40 elements
#define ROW 33             // a run in local memory, so that the rows lie in different banks
#define WORDS (BITS / 32)  // of a published total. Each has 32 of its bits, and above them a 1.

// `reducer` is that of core/ir/attributes.hpp.
FUNCTION T FN(scan_combine)(int reducer, T a, T b) {
#if REAL
  return reducer == 0 ? a + b : reducer == 1 ? a * b : reducer == 2 ? FN_ONE(min)(a, b) : FN_ONE(max)(a, b);
#else
  return reducer == 0 ? (T)((ulong)a + (ulong)b) : reducer == 1 ? (T)((ulong)a * (ulong)b)
       : reducer == 2 ? min(a, b) : max(a, b);
#endif
}

// The values from the start of a run up to `last`, in series.
FUNCTION T FN(scan_run)(int reducer, __local const T* run, int last) {
  T total = run[0];
  _Pragma("unroll") for (int k = 1; k < 32; ++k) {
    const T value = run[k];
    if (k <= last) total = FN(scan_combine)(reducer, total, value);
  }
  return total;
}

// Turns a block into its running totals, and gives the last.
FUNCTION T FN(scan_block)(int reducer, __local F* block, T total) {
  _Pragma("unroll") for (int k = 0; k < 8; ++k) {
    F four = block[k];
    four.x = FN(scan_combine)(reducer, total, four.x);
    four.y = FN(scan_combine)(reducer, four.x, four.y);
    four.z = FN(scan_combine)(reducer, four.y, four.z);
    four.w = total = FN(scan_combine)(reducer, four.z, four.w);
    block[k] = four;
  }
  return total;
}

FUNCTION volatile __global ulong* FN(scan_slot)(volatile __global ulong* totals, int spans, int level, int k) {
  for (int below = 0; below < level; ++below) k += spans >> 5 * below;
  return totals + (size_t)k * WORDS;
}

// A word holds its own flag and is written at once, so no fence is needed.
FUNCTION void FN(scan_publish)(volatile __global ulong* slot, T total) {
  const union { T number; uint halves[WORDS]; } bits = {total};
  _Pragma("unroll") for (int k = 0; k < WORDS; ++k) slot[k] = upsample(1U, bits.halves[k]);
}

// If its patience ends, it tells next_tile.cl through `spoilt`.
FUNCTION T FN(scan_await)(volatile __global ulong* slot, volatile __global uint* spoilt, int patience) {
  union { T number; uint halves[WORDS]; } bits;
  for (int looks = 0;; ++looks) {
    uint is_there = 1;
    _Pragma("unroll") for (int k = 0; k < WORDS; ++k) {
      const ulong word = slot[k];
      bits.halves[k] = (uint)word;
      is_there &= word >> 32;
    }
    if (is_there) break;
    if (looks < patience) continue;
    *spoilt = 1;
    break;
  }
  return bits.number;
}

// The first `items` elements of `room` get the offset of each block, and the tile the running totals within each.
// `totals` are those of the line, which has `tiles` tiles. This is the one at `place`.
FUNCTION void FN(scan_tile)(__local F* tile, __local T* room, volatile __global ulong* totals,
                            volatile __global uint* words, int place, int tiles, int items, int reducer, T nothing,
                            int patience) {
  __local T* const near = room + items;             // two runs of level 0, from the one with the span before the tile
  __local T* const far = near + 64;                 // for each of those, a row from each level above
  __local T* const of_far = far + 2 * LEVELS * ROW;  // the total of each row
  __local T* const of_near = of_far + 2 * LEVELS;    // the running totals, from the second span before the tile
  const int item = get_local_id(0), own_spans = items / 32, spans = tiles * own_spans, first = place * own_spans;
  const int run = (first + 31) / 32 - 1, start = first - 32 * run;  // `first` is at near[start]
  const bool has_next = place + 1 < tiles, ends_run = has_next && start + own_spans == 32 && item == items - 1;

  barrier(CLK_LOCAL_MEM_FENCE);
  const T own = room[item] = FN(scan_block)(reducer, tile + 9 * item, nothing);
  barrier(CLK_LOCAL_MEM_FENCE);
  const int before = max(item - 1, 0);
  T in_span = FN(scan_run)(reducer, room + before / 32 * 32, before % 32);
  if (item % 32 == 31) {
    const T total = near[start + item / 32] = FN(scan_combine)(reducer, in_span, own);
    if (has_next) FN(scan_publish)(FN(scan_slot)(totals, spans, 0, first + item / 32), total);
  }
  if (item < start)
    near[item] = run < 0 ? nothing : FN(scan_await)(FN(scan_slot)(totals, spans, 0, 32 * run + item), words + 1, patience);
  barrier(CLK_LOCAL_MEM_FENCE);

  // Level 1 is published before any of it is awaited. Otherwise all its totals would come one after another.
  T total = nothing;
  if (ends_run) FN(scan_publish)(FN(scan_slot)(totals, spans, 1, run), total = FN(scan_run)(reducer, near, 31));
  const int rows = start == 32 ? 2 * LEVELS : LEVELS;
  for (int row = item / 32; row < rows; row += own_spans) {
    int last = run + row / LEVELS - 1;
    for (int level = 0; level < row % LEVELS; ++level) last = (last >> 5) - 1;
    const int k = (last & -32) + item % 32;
    far[row * ROW + item % 32] =
        last < 0 || k > last ? nothing
                             : FN(scan_await)(FN(scan_slot)(totals, spans, row % LEVELS + 1, k), words + 1, patience);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < rows) of_far[item] = FN(scan_run)(reducer, far + item * ROW, 31);
  if (item >= 32 && item <= 32 + own_spans) {
    const int k = start - 2 + item - 32;
    of_near[item - 32] = FN(scan_run)(reducer, near + k / 32 * 32, k % 32);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int level = 1, k = run; ends_run && k % 32 == 31 && level < LEVELS; ++level) {
    total = FN(scan_combine)(reducer, of_far[level - 1], total);
    FN(scan_publish)(FN(scan_slot)(totals, spans, level + 1, k /= 32), total);
  }

  // A block's offset is the scan of the blocks at the one before it, which may lie in the span before.
  const int span = (item + 31) / 32;
  if (item == 0) in_span = near[start - 1];
  T offset = nothing;
  _Pragma("unroll") for (int level = LEVELS - 1; level >= 0; --level)
    offset = FN(scan_combine)(reducer, offset, of_far[(start - 2 + span) / 32 * LEVELS + level]);
  room[item] = FN(scan_combine)(reducer, FN(scan_combine)(reducer, offset, of_near[span]), in_span);
  barrier(CLK_LOCAL_MEM_FENCE);
}

#undef LEVELS
#undef ROW
#undef WORDS
