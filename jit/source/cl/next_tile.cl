// Hands out the tiles of a launch in order, so that a work-group only ever waits for groups that are running.
//
// Even so, no wait is long. A group that gives up sets SPOILT and goes on with a wrong number. The last group to leave
// then does all tiles again by itself, for which it need not wait.
//
// `words` are 0 between launches. `turn` is the group's own. `previous` is -1 in the first call.
#define TICKETS 0
#define SPOILT 1  // scan_tile.cl knows its place
#define LEFT 2
#define TILE 0
#define IS_ALONE 1

FUNCTION int FN(take_ticket)(volatile __global uint* words, __local int* turn, int tiles, int groups) {
  const int ticket = atomic_inc(words + TICKETS);
  if (ticket < tiles || !FN(arrives_last)(words + LEFT, groups)) return ticket;
  turn[IS_ALONE] = words[SPOILT];
  words[TICKETS] = words[SPOILT] = 0;
  return turn[IS_ALONE] ? 0 : tiles;
}

// All work items call it. It gives `tiles` or more when the group is done.
FUNCTION int FN(next_tile)(volatile __global uint* words, __local int* turn, int previous, int tiles, int groups) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    if (previous < 0) turn[IS_ALONE] = groups == 1;
    turn[TILE] = turn[IS_ALONE] ? previous + 1 : FN(take_ticket)(words, turn, tiles, groups);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return turn[TILE];
}

#undef TICKETS
#undef SPOILT
#undef LEFT
#undef TILE
#undef IS_ALONE
