// A stable radix sort of long rows, for a GPU. With POSITIONS defined, it also tracks where each element came from.
//
// Each byte of the ranks, from the lowest on, takes three kernels. The first counts the digits of each tile, and the
// second adds up the counts of the stretches of tiles. The third orders a tile in local memory, and stores each digit's
// elements side by side. No work-group waits for another.
//
// A group has a work item for each digit. A team is 32 of them, which is a warp on NVIDIA's GPUs.
#define DIGITS 256
#define TEAMS (DIGITS / 32)
#define TILE (DIGITS * ITEMS)
#define SORT_KERNEL __kernel __attribute__((reqd_work_group_size(DIGITS, 1, 1))) void
// A short tile is filled up with this, which has the last rank.
#if REAL
#define LAST (T)NAN
#else
#define LAST (T)(~(U)0 >> SIGNED)
#endif
#if AMPERE
#define TEAM_BARRIER asm volatile("bar.warp.sync -1;" ::: "memory")
#else
#define TEAM_BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#endif

FUNCTION uint FN(digit_of)(T element, int shift) { return (uint)(FN(sort_rank)(element) >> shift) & (DIGITS - 1); }

// A group takes `share` tiles of a row. `starts` gets the counts before each within that stretch, and `ends` its own.
SORT_KERNEL FN(count_digits)(__global uint* starts, __global uint* ends, __global const T* in, long length, long tiles,
                             long stretches, long share, long shift, ulong first_item) {
  __local uint counts[DIGITS];
  const uint item = get_local_id(0), task = first_item / DIGITS + get_group_id(0), row = task / (uint)stretches;
  const long first = (task - row * stretches) * share, end = min(first + share, tiles);
  counts[item] = 0;
  for (long tile = first; tile < end; ++tile) {
    __global const T* const from = in + row * length + tile * TILE + item;
    const int left = min(length - tile * TILE, (long)TILE) - item;
    T own[ITEMS];
    _Pragma("unroll") for (int k = 0; k < ITEMS; ++k) own[k] = k * DIGITS < left ? from[k * DIGITS] : 0;
    starts[(row * tiles + tile) * DIGITS + item] = counts[item];
    barrier(CLK_LOCAL_MEM_FENCE);
    _Pragma("unroll") for (int k = 0; k < ITEMS; ++k) {
      if (k * DIGITS < left) atomic_inc(counts + FN(digit_of)(own[k], shift));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  ends[(long)task * DIGITS + item] = counts[item];
}

// Turns `ends` into running sums over each row's stretches. A group takes eight digits, each in 32 parts.
SORT_KERNEL FN(sum_digits)(__global uint* ends, long stretches, ulong first_item) {
  __local uint of_parts[DIGITS];
  const uint item = get_local_id(0), task = first_item / DIGITS + get_group_id(0);
  const int share = (stretches + 31) / 32, first = item / 8 * share, end = min(first + share, (int)stretches);
  ends += task / 32 * stretches * DIGITS + task % 32 * 8 + item % 8;
  uint sum = 0;
  _Pragma("unroll 8") for (int k = first; k < end; ++k) sum += ends[k * DIGITS];
  of_parts[item] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  sum = 0;
  for (int k = item % 8; k < item; k += 8) sum += of_parts[k];
  _Pragma("unroll 8") for (int k = first; k < end; ++k) ends[k * DIGITS] = sum += ends[k * DIGITS];
}

// Each member of a team gives a digit, and gets the number of equal ones before it. The team's `counts` remember those
// of earlier calls. Without ballots, `holders` has a bit for each member with a digit. It is 0 between calls.
FUNCTION uint FN(count_before)(uint digit, __local uint* counts, __local uint* holders) {
  const uint own = 1U << get_local_id(0) % 32;
#if AMPERE
  uint equal = ~0U;
  _Pragma("unroll") for (int bit = 1; bit < DIGITS; bit *= 2) {
    uint alike;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; @!p not.b32 %0, %0; }"
                 : "=r"(alike) : "r"(digit & bit));
    equal &= alike;
  }
#else
  atomic_or(holders + digit, own);
  TEAM_BARRIER;
  const uint equal = holders[digit];
#endif
  const uint before = counts[digit] + popcount(equal & (own - 1));
  TEAM_BARRIER;
  if (equal - own < own) {
    counts[digit] = before + 1;
#if !AMPERE
    holders[digit] = 0;
#endif
  }
  TEAM_BARRIER;
  return before;
}

// Positions have 32 bits until the last digit, which needs no `out` beside them. The first needs no `in_order`.
SORT_KERNEL FN(move_digits)(__global T* restrict out, __global uint* restrict out_order, __global const T* restrict in,
                            __global const uint* restrict in_order, __global const uint* starts,
                            __global const uint* ends, long length, long tiles, long stretches, long share, long shift,
                            ulong first_item) {
  __local union { T elements[TILE]; uint holders[TEAMS * DIGITS]; } ordered;
  __local uint counts[TEAMS * DIGITS], offsets[DIGITS];
  __local U room[2][DIGITS + 16];
  const uint item = get_local_id(0), team = item / 32, task = first_item / DIGITS + get_group_id(0);
  const uint row = task / (uint)tiles, tile = task - row * (uint)tiles, stretch = tile / (uint)share;
  const long row_start = row * length;
  const int count = min(length - tile * TILE, (long)TILE), first = team * 32 * ITEMS + item % 32;

  T own[ITEMS];
  in += row_start + tile * TILE + first;
  _Pragma("unroll") for (int k = 0; k < ITEMS; ++k) own[k] = 32 * k < count - first ? in[32 * k] : LAST;
#ifdef POSITIONS
  __local uint ordered_origins[TILE];
  uint origins[ITEMS];
  in_order += row_start + tile * TILE + first;
  _Pragma("unroll") for (int k = 0; k < ITEMS; ++k)
    origins[k] = shift > 0 && 32 * k < count - first ? in_order[32 * k] : tile * TILE + first + 32 * k;
#endif
  ends += row * stretches * DIGITS + item;
  const uint in_row = ends[(stretches - 1) * DIGITS];
  const uint before_tile = starts[(long)task * DIGITS + item] + (stretch > 0 ? ends[(stretch - 1) * DIGITS] : 0);
  _Pragma("unroll") for (int k = 0; k < TEAMS; ++k) counts[k * DIGITS + item] = ordered.holders[k * DIGITS + item] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  // Each has the digit above the number of equal ones before it in the team.
  uint places[ITEMS];
  _Pragma("unroll") for (int k = 0; k < ITEMS; ++k) {
    const uint digit = FN(digit_of)(own[k], shift);
    places[k] = digit << 16 | FN(count_before)(digit, counts + team * DIGITS, ordered.holders + team * DIGITS);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  uint in_teams[TEAMS], in_tile = 0;
  U unused;
  _Pragma("unroll") for (int k = 0; k < TEAMS; ++k) in_tile += in_teams[k] = counts[k * DIGITS + item];
  uint start = FN_U(sum_before)(in_tile, room[0], &unused);
  offsets[item] = FN_U(sum_before)(in_row, room[1], &unused) + before_tile - start;
  _Pragma("unroll") for (int k = 0; k < TEAMS; start += in_teams[k++]) counts[k * DIGITS + item] = start;
  barrier(CLK_LOCAL_MEM_FENCE);
  _Pragma("unroll") for (int k = 0; k < ITEMS; ++k) {
    const uint place = counts[team * DIGITS + (places[k] >> 16)] + (places[k] & 0xffff);
    ordered.elements[place] = own[k];
#ifdef POSITIONS
    ordered_origins[place] = origins[k];
#endif
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  _Pragma("unroll 4") for (int place = item; place < count; place += DIGITS) {
    const T element = ordered.elements[place];
    const long target = row_start + (offsets[FN(digit_of)(element, shift)] + place);
#ifdef POSITIONS
    if (shift == BITS - 8) {
      ((__global long*)out_order)[target] = ordered_origins[place];
      continue;
    }
    out_order[target] = ordered_origins[place];
#endif
    out[target] = element;
  }
}
