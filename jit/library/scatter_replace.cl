// Writes values at indices that all differ. Indices outside are skipped.
__kernel void FN(scatter_replace)(__global T* out, __global const ulong* flat, __global const T* values, long value_step,
                                  ulong size, long count, ulong first_item) {
  const long i = first_item + get_global_id(0);
  if (i < count && flat[i] < size) out[flat[i]] = values[i * value_step];
}
