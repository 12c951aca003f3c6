// A stable merge sort of each row, for a GPU. A group of GROUP work items makes one tile of output, ITEMS elements each.
// With POSITIONS defined, it also tracks where each element came from.
#define TILE (GROUP * ITEMS)

FUNCTION bool FN(sort_before)(T a, T b) {
#if REAL
  return a == a && !(a >= b);
#else
  return a < b;
#endif
}

// How many of the first `rank` merged elements come from the run `a`. It is a macro, to serve two address spaces.
#define TAKEN_FROM_FIRST(Count, taken, a, a_length, b, b_length, rank) \
  Count taken = max((Count)0, (rank) - (b_length)); \
  for (Count high = min(rank, a_length); taken < high;) { \
    const Count probe = (taken + high) >> 1; \
    if (FN(sort_before)((b)[(rank) - 1 - probe], (a)[probe])) high = probe; else taken = probe + 1; \
  }

// This work item's share of merging keys[begin, middle) with keys[middle, end), and the places it came from.
FUNCTION void FN(sort_share)(__local const T* keys, int begin, int middle, int end, int rank, T* own, int* from) {
  TAKEN_FROM_FIRST(int, taken, keys + begin, middle - begin, keys + middle, end - middle, rank)
  int a = begin + taken, b = middle + rank - taken;
  // A run that has ended gives a key that is not used.
  T a_key = keys[min(a, end - 1)], b_key = keys[min(b, end - 1)];
  _Pragma("unroll") for (int k = 0; k < ITEMS; ++k) {
    const bool second = b < end && (a >= middle || FN(sort_before)(b_key, a_key));
    own[k] = second ? b_key : a_key;
    from[k] = min(second ? b : a, end - 1);
    const T next = keys[min(from[k] + 1, end - 1)];
    if (second) { ++b; b_key = next; } else { ++a; a_key = next; }
  }
}

FUNCTION void FN(sort_keep)(__local T* keys, __local ushort* places, int count, const T* own, const int* from) {
  const int first = get_local_id(0) * ITEMS;
  _Pragma("unroll") for (int k = 0; k < ITEMS; ++k) {
    if (first + k >= count) continue;
    keys[first + k] = own[k];
#ifdef POSITIONS
    places[first + k] = from[k];
#endif
  }
}

#ifdef POSITIONS
#define PLACES TILE
#else
#define PLACES 1
#endif

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void FN(sort_tiles)(__global T* out, __global long* out_order, __global const T* in, long length, long tiles,
                    ulong first_item) {
  __local T keys[TILE];
  __local ushort places[PLACES];
  const long tile = first_item / GROUP + get_group_id(0), row = tile / tiles, start = (tile - row * tiles) * TILE;
  const long offset = row * length + start;
  const int count = min((long)TILE, length - start), first = get_local_id(0) * ITEMS;
  for (int i = get_local_id(0); i < count; i += GROUP) keys[i] = in[offset + i];
  barrier(CLK_LOCAL_MEM_FENCE);

  T own[ITEMS];
  int from[ITEMS];
  _Pragma("unroll") for (int k = 0; k < ITEMS; ++k) {
    from[k] = min(first + k, count - 1);
    own[k] = keys[from[k]];
  }
  // Exchanging only neighbours keeps equal keys in order.
  _Pragma("unroll") for (int sweep = 0; sweep < ITEMS; ++sweep) {
    _Pragma("unroll") for (int k = sweep % 2; k + 1 < ITEMS; k += 2) {
      if (first + k + 1 < count && FN(sort_before)(own[k + 1], own[k])) {
        const T key = own[k]; own[k] = own[k + 1]; own[k + 1] = key;
        const int place = from[k]; from[k] = from[k + 1]; from[k + 1] = place;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FN(sort_keep)(keys, places, count, own, from);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int run = ITEMS; run < TILE; run *= 2) {
    if (first < count) {
      const int begin = (get_local_id(0) & -(2 * run / ITEMS)) * ITEMS;
      FN(sort_share)(keys, begin, min(begin + run, count), min(begin + 2 * run, count), first - begin, own, from);
#ifdef POSITIONS
      _Pragma("unroll") for (int k = 0; k < ITEMS; ++k) from[k] = places[from[k]];
#endif
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FN(sort_keep)(keys, places, count, own, from);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = get_local_id(0); i < count; i += GROUP) {
    out[offset + i] = keys[i];
#ifdef POSITIONS
    out_order[offset + i] = start + places[i];
#endif
  }
}

// For each tile of the next merge, how many earlier elements of its pair of runs come from the first run.
__kernel void FN(sort_splits)(__global long* splits, __global const T* in, long length, long tiles, long run, long count,
                              ulong first_item) {
  const long tile = first_item + get_global_id(0);
  if (tile >= count) return;
  const long start = tile % tiles * TILE, begin = start - start % (2 * run);
  const long middle = min(begin + run, length), end = min(begin + 2 * run, length);
  in += tile / tiles * length;
  TAKEN_FROM_FIRST(long, taken, in + begin, middle - begin, in + middle, end - middle, start - begin)
  splits[tile] = taken;
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void FN(sort_merge)(__global T* out, __global long* out_order, __global const T* in, __global const long* in_order,
                    __global const long* splits, long length, long tiles, long run, ulong first_item) {
  __local T keys[TILE];
  __local ushort places[PLACES];
  const long tile = first_item / GROUP + get_group_id(0), row = (uint)tile / (uint)tiles, start = (tile - row * tiles) * TILE;
  const long begin = (start / TILE & -(2 * (run / TILE))) * TILE;
  const long middle = min(begin + run, length), end = min(begin + 2 * run, length);
  const int count = min((long)TILE, length - start), first = get_local_id(0) * ITEMS;
  const long taken = splits[tile];
  const int from_first = (start + count == end ? middle - begin : splits[tile + 1]) - taken;
  // The places in `in` of the tile's elements before and from `from_first`.
  const long a = row * length + begin + taken, b = row * length + middle + (start - begin - taken) - from_first;
  _Pragma("unroll") for (int k = 0; k < ITEMS; ++k) {
    const int i = get_local_id(0) + k * GROUP;
    if (i < count) keys[i] = in[(i < from_first ? a : b) + i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  T own[ITEMS];
  int from[ITEMS];
  if (first < count) FN(sort_share)(keys, 0, from_first, count, first, own, from);
  barrier(CLK_LOCAL_MEM_FENCE);
  FN(sort_keep)(keys, places, count, own, from);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_local_id(0); i < count; i += GROUP) {
    out[row * length + start + i] = keys[i];
#ifdef POSITIONS
    out_order[row * length + start + i] = in_order[(places[i] < from_first ? a : b) + places[i]];
#endif
  }
}
