// The sum of what the earlier work items of a group of GROUP give. `total` gets that of all. Each must call it.
// `room` has GROUP + 16 elements, and may be used again after a barrier.
FUNCTION F FN(sum_before)(F own, __local F* room, F* total) {
  const int item = get_local_id(0);
#if AMPERE && BITS == 32 && GROUP >= 32
  const int run = 32;
  F before = own;
  _Pragma("unroll") for (int gap = 1; gap < run; gap *= 2) {
    F other;
    asm volatile("shfl.sync.up.b32 %0, %1, %2, 0, -1;" : "=r"(other) : "r"(before), "r"(gap));
    if (item % run >= gap) before += other;
  }
  before -= own;
#else
  const int run = GROUP < 16 ? GROUP : 16;
  room[item] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  F before = 0;
  _Pragma("unroll") for (int k = 0; k < run; ++k) before += k < item % run ? room[item / run * run + k] : 0;
#endif
  if (item % run == run - 1) room[GROUP + item / run] = before + own;
  barrier(CLK_LOCAL_MEM_FENCE);
  *total = 0;
  _Pragma("unroll") for (int k = 0; k < GROUP / run; ++k) {
    *total += room[GROUP + k];
    before += k < item / run ? room[GROUP + k] : 0;
  }
  return before;
}
