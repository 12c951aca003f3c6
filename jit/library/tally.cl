// Counts the bytes of a mask that are not 0. A work-group takes a stretch, which starts at a multiple of 16.
// The loop stands apart from the kernel, as in radix_sort.cl.
static __attribute__((noinline)) uint FN(tally_share)(__global const uchar* mask, long length, int item) {
  uint count = 0;
  for (long k = item; k < length / 16; k += GROUP) {
    const uint4 bytes = ((__global const uint4*)mask)[k], low = 0x7f7f7f7f;
    const uint4 counts = popcount((((bytes & low) + low) | bytes) & ~low);
    count += counts.x + counts.y + counts.z + counts.w;
  }
  for (long k = length / 16 * 16 + item; k < length; k += GROUP) count += mask[k] != 0;
  return count;
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void FN(tally)(__global long* out, __global const uchar* mask, long length, long stretch) {
  __local uint room[GROUP + 16];
  const long begin = get_group_id(0) * stretch;
  uint total;
  FN(sum_before)(FN(tally_share)(mask + begin, min(stretch, length - begin), get_local_id(0)), room, &total);
  if (get_local_id(0) == 0) out[get_group_id(0)] = total;
}
