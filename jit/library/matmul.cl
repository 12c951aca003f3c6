// Matrix products in the order of core/ir/order.hpp, one element for each work item. The steps say how an operand is
// laid out.
__kernel void FN(matmul)(__global T* out, __global const T* a, long a_row, long a_column, long a_matrix,
                         __global const T* b, long b_row, long b_column, long b_matrix,
                         long rows, long columns, long terms, long block_size, long count, ulong first_item) {
  const long i = first_item + get_global_id(0);
  if (i >= count) return;
  const long matrix = i / (rows * columns);
  a += matrix * a_matrix + i / columns % rows * a_row;
  b += matrix * b_matrix + i % columns * b_column;
  T subtrees[32], total = 0;
  for (long block = 0; block * block_size < terms; ++block) {
    const long end = min((block + 1) * block_size, terms);
    total = 0;
    for (long k = block * block_size; k < end; ++k) total = fma(a[k * a_column], b[k * b_row], total);
    const long kept = end == terms ? 0 : popcount(block + 1) - 1;
    for (long top = popcount(block); top > kept; --top) total = subtrees[top - 1] + total;
    subtrees[kept] = total;
  }
  out[i] = total;
}
