// Lets the work-groups of one launch wait for each other, but never for long. One work item of each group calls these.
//
// OpenCL does not promise that all groups run at once. So they first take a poll, and only those that come in time are
// members. A member that later waits too long breaks the meeting. All then leave but the last to arrive, which goes on
// alone. Between two meetings all results are in global memory, so it can do the work of all.
//
// `words` are 0 between launches. `team` is the group's own.
#define POLL 0      // the tickets; once it is closed, the members above them
#define ARRIVED 1   // at all meetings so far; above them, a bit for a broken meeting, by its parity
#define FINISHED 2
#define RANK 0
#define MEMBERS 1   // 0 for a group that has left
#define GOAL 2
#define BROKEN 3    // the bit for the next meeting

// Both let the caller see what others wrote before they counted themselves. OpenCL 1.2 has no such order.
#if AMPERE
FUNCTION uint FN(count_in)(volatile __global uint* word) {
  uint before;
  asm volatile("atom.acq_rel.gpu.global.add.u32 %0, [%1], 1;" : "=r"(before) : "l"(word) : "memory");
  return before;
}

FUNCTION uint FN(look_at)(volatile __global uint* word) {
  uint seen;
  asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(word) : "memory");
  return seen;
}
#else
FUNCTION uint FN(count_in)(volatile __global uint* word) {
  FN(device_fence)();
  const uint before = atomic_inc(word);
  FN(device_fence)();
  return before;
}

FUNCTION uint FN(look_at)(volatile __global uint* word) {
  const uint seen = *word;
  FN(device_fence)();
  return seen;
}
#endif

FUNCTION void FN(join_team)(volatile __global uint* words, GROUP_SPACE uint* team, uint groups, uint patience) {
  uint ticket = 0, members = 1;
  if (groups > 1) {
    ticket = atomic_inc(words + POLL);
    uint seen = ticket + 1;
    // A failed exchange means that another group has come, or has closed the poll.
    for (uint looks = 0; seen < groups; ++looks) {
      if (looks >= min(patience, 256u)) atomic_cmpxchg(words + POLL, seen, seen | seen << 16);
      seen = words[POLL];
    }
    members = ticket >> 16 != 0 ? 0 : seen >> 16 != 0 ? seen >> 16 : groups;
  }
  team[RANK] = ticket;
  team[MEMBERS] = members;
  team[GOAL] = 0;
  team[BROKEN] = 1u << 30;
}

FUNCTION void FN(meet)(volatile __global uint* words, GROUP_SPACE uint* team, uint patience) {
  const uint members = team[MEMBERS], goal = team[GOAL] + members, broken = team[BROKEN], count = (1u << 30) - 1;
  if (members <= 1) return;
  team[GOAL] = goal;
  team[BROKEN] = broken ^ ~count;
  uint seen = FN(count_in)(words + ARRIVED) + 1;
  const bool is_last = (seen & count) == goal;
  for (uint looks = 0; (seen & count) < goal && (seen & broken) == 0; ++looks) {
    if (looks >= patience) atomic_cmpxchg(words + ARRIVED, seen, seen | broken);
    seen = FN(look_at)(words + ARRIVED);
  }
  if ((seen & broken) == 0) return;
  team[RANK] = 0;
  team[MEMBERS] = is_last ? 1 : 0;
}

FUNCTION void FN(leave_team)(volatile __global uint* words, uint groups) {
  if (groups > 1 && FN(count_in)(words + FINISHED) == groups - 1) words[POLL] = words[ARRIVED] = words[FINISHED] = 0;
}

#undef POLL
#undef ARRIVED
#undef FINISHED
#undef RANK
#undef MEMBERS
#undef GOAL
#undef BROKEN
