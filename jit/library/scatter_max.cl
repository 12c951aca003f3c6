// Raises elements to the values scattered at them. Indices outside are skipped.
#if BITS == 64
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif
__kernel void FN(scatter_max)(__global T* out, __global const ulong* flat, __global const T* values, long value_step,
                              ulong size, long count, ulong first_item) {
  const long i = first_item + get_global_id(0);
  if (i >= count || flat[i] >= size) return;
#if BITS == 64
  atom_max(out + flat[i], values[i * value_step]);
#else
  atomic_max(out + flat[i], values[i * value_step]);
#endif
}
