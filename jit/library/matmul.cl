// Matrix products, one element for each work item. The steps say how an operand is laid out.
__kernel void FN(matmul)(__global T* out, __global const T* a, long a_row, long a_column, long a_matrix,
                         __global const T* b, long b_row, long b_column, long b_matrix,
                         long rows, long columns, long terms, long count, ulong first_item) {
  const long i = first_item + get_global_id(0);
  if (i >= count) return;
  const long matrix = i / (rows * columns);
  a += matrix * a_matrix + i / columns % rows * a_row;
  b += matrix * b_matrix + i % columns * b_column;
  T total = 0;
  for (long k = 0; k < terms; ++k) total += a[k * a_column] * b[k * b_row];
  out[i] = total;
}
