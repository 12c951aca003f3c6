// Running sums in the order of core/ir/order.hpp. A work item takes one block of BLOCK elements of one line.

// The totals of the first `blocks` blocks of each line, all of which are whole.
__kernel void FN(scan_totals)(__global T* totals, __global const T* in, long inner, long length, long blocks, long count,
                              ulong first_item) {
  const long item = first_item + get_global_id(0);
  if (item >= count) return;
  const long rest = item / inner, outer = rest / blocks;
  in += (outer * length + (rest - outer * blocks) * BLOCK) * inner + (item - rest * inner);
  T total = in[0];
  for (int k = 1; k < BLOCK; ++k) total += in[k * inner];
  totals[item] = total;
}

// `offsets` holds those totals, scanned.
__kernel void FN(scan_blocks)(__global T* restrict out, __global const T* restrict in, __global const T* offsets,
                              long inner, long length, long blocks, long count, ulong first_item) {
  const long item = first_item + get_global_id(0);
  if (item >= count) return;
  const long rest = item / inner, column = item - rest * inner, outer = rest / blocks, block = rest - outer * blocks;
  const long first = (outer * length + block * BLOCK) * inner + column;
  const int elements = min((long)BLOCK, length - block * BLOCK);
  // Adding -0 changes no number.
  const T nothing = -(T)0;
  const T offset = block == 0 ? nothing : offsets[(outer * (blocks - 1) + block - 1) * inner + column];
  T total = nothing;
  for (int k = 0; k < elements; ++k) {
    total += in[first + k * inner];
    out[first + k * inner] = offset + total;
  }
}
