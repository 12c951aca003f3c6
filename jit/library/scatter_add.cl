// Adds values to the elements that they are scattered at. Indices outside are skipped.
#if BITS == 64
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define ATOMIC(operation) atom_##operation
#else
#define ATOMIC(operation) atomic_##operation
#endif

// A macro, because OpenCL 1.2 has no pointer that serves both address spaces.
#if REAL
#define ADD_TO(space, target, value) \
  for (U expected, seen = AS_U(-(T)0); expected = seen, \
       (seen = ATOMIC(cmpxchg)((volatile space U*)(target), expected, AS_U(AS_F(expected) + (value)))) != expected;) {}
#else
#define ADD_TO(space, target, value) ATOMIC(add)(target, value)
#endif

__kernel void FN(scatter_add)(__global T* out, __global const ulong* flat, __global const T* values, long value_step,
                              ulong size, long count, ulong first_item) {
  const long i = first_item + get_global_id(0);
  if (i >= count || flat[i] >= size) return;
  ADD_TO(__global, out + flat[i], values[i * value_step]);
}

// For at most BINS elements. A group takes `share` of the values.
__kernel void FN(scatter_add_binned)(__global T* out, __global const ulong* flat, __global const T* values,
                                     long value_step, ulong size, long count, long share) {
  __local T bins[BINS];
  const T nothing = -(T)0;
  for (uint bin = get_local_id(0); bin < size; bin += get_local_size(0)) bins[bin] = nothing;
  barrier(CLK_LOCAL_MEM_FENCE);
  const long first = get_group_id(0) * share, end = min(count, first + share);
  for (long i = first + get_local_id(0); i < end; i += get_local_size(0)) {
    if (flat[i] >= size) continue;
    ADD_TO(__local, bins + flat[i], values[i * value_step]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint bin = get_local_id(0); bin < size; bin += get_local_size(0)) {
    if (AS_U(bins[bin]) == AS_U(nothing)) continue;
    ADD_TO(__global, out + bin, bins[bin]);
  }
}
