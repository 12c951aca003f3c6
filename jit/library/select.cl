// Finds the elements of given ranks in each row, without sorting it. There are at most RANKS in one launch.

// Keys rise with the numbers, and every NaN has the last.
FUNCTION U FN(key_of)(T x) {
  const U bits = AS_U(x), sign = (U)1 << (BITS - 1);
  return x != x ? ~(U)0 : (bits & sign) != 0 ? ~bits : bits | sign;
}

FUNCTION T FN(number_of)(U key) {
  const U sign = (U)1 << (BITS - 1);
  return AS_F((key & sign) != 0 ? key ^ sign : ~key);
}

#if SHORT_ROWS
// Each element counts those that come before it.
__kernel void FN(select_by_counting)(__global T* out, long out_width, __global const T* in, long length, long8 ranks_low,
                                     long8 ranks_high, long first_rank, long rank_count, long count, ulong first_item) {
  const long item = first_item + get_global_id(0);
  if (item >= count) return;
  const union { long8 halves[2]; long lane[RANKS]; } ranks = {{ranks_low, ranks_high}};
  const long row = item / length;
  const int own = item - row * length;
  const U key = FN(key_of)(in[item]);
  int rank = 0;
  for (int k = 0; k < length; ++k) {
    const U other = FN(key_of)(in[row * length + k]);
    rank += other < key || (other == key && k < own);
  }
  for (int k = 0; k < rank_count; ++k) {
    if (ranks.lane[k] == rank) out[row * out_width + first_rank + k] = FN(number_of)(key);
  }
}
#else
// For long rows, a search finds each key from its highest byte down. `searches` has two words for each row and rank: the
// bytes found so far, and the rank among the keys that start with them. Searches that agree so far share the counts of
// the first of them.

__kernel void FN(select_start)(__global ulong* searches, __global COUNT* counts, long8 ranks_low, long8 ranks_high,
                               long rank_count, long count, ulong first_item) {
  const long item = first_item + get_global_id(0);
  if (item >= count) return;
  const union { long8 halves[2]; long lane[RANKS]; } ranks = {{ranks_low, ranks_high}};
  counts[item] = 0;
  if (item % 256 != 0) return;
  const long search = item / 256;
  searches[2 * search] = 0;
  searches[2 * search + 1] = ranks.lane[search % rank_count];
}

// A work-group takes `share` elements of a row, and counts the next byte of those that are still in a search.
__kernel void FN(select_count)(__global COUNT* counts, __global const ulong* searches, __global const T* in,
                               long first_row, long length, long share, long groups_in_row, long rank_count, long shift) {
  __local uint own_counts[RANKS * 256];
  __local U prefixes[RANKS];
  const int searched = rank_count, member = get_local_id(0), members = get_local_size(0), low_bits = shift;
  const long row = get_group_id(0) / groups_in_row, first = (get_group_id(0) - row * groups_in_row) * share;
  for (int k = member; k < searched * 256; k += members) own_counts[k] = 0;
  for (int k = member; k < searched; k += members) prefixes[k] = searches[2 * (row * searched + k)];
  barrier(CLK_LOCAL_MEM_FENCE);

  // Equal bytes often come in runs, which are added at once.
  in += (first_row + row) * length + first;
  const int elements = min(share, length - first);
  int bin = 0;
  uint run = 0;
  for (int i = member; i < elements; i += members) {
    const U high_bytes = FN(key_of)(in[i]) >> low_bits;
    int search = 0;
    while (search < searched && prefixes[search] != high_bytes >> 8) ++search;
    if (search == searched) continue;
    const int next_bin = search * 256 + (int)(high_bytes & 255);
    if (next_bin != bin) {
      ADD_OWN(own_counts + bin, run);
      run = 0;
    }
    bin = next_bin;
    ++run;
  }
  ADD_OWN(own_counts + bin, run);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = member; k < searched * 256; k += members) {
    if (own_counts[k] != 0) ADD_COUNT(counts + row * searched * 256 + k, own_counts[k]);
  }
}

// A work-group takes a row, and finds the next byte of each of its searches.
__kernel void FN(select_narrow)(__global T* out, long out_width, __global ulong* searches, __global COUNT* counts,
                                long first_row, long first_rank, long rank_count) {
  __local ulong prefixes[RANKS];
  const int searched = rank_count, member = get_local_id(0), members = get_local_size(0);
  const long row = get_group_id(0);
  searches += 2 * row * searched;
  counts += row * searched * 256;
  for (int k = member; k < searched; k += members) prefixes[k] = searches[2 * k];
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  for (int k = member; k < searched; k += members) {
    int counted = 0;
    while (prefixes[counted] != prefixes[k]) ++counted;
    const ulong rank = searches[2 * k + 1];
    ulong before = 0, passed = 0;
    int next_byte = 0;
    for (int bin = 0; bin < 255; ++bin) {
      passed += counts[counted * 256 + bin];
      next_byte += passed <= rank;
      before = passed <= rank ? passed : before;
    }
    searches[2 * k] = prefixes[k] << 8 | next_byte;
    searches[2 * k + 1] = rank - before;
    out[(first_row + row) * out_width + first_rank + k] = FN(number_of)((U)searches[2 * k]);
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  for (int k = member; k < searched * 256; k += members) counts[k] = 0;
}
#endif
