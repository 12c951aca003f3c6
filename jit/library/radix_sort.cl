// A stable sort of each row, for a CPU. A row has `blocks` blocks of `step` elements, and a work item takes one.
// With POSITIONS defined, it also tracks where each element came from.
#define DIGITS (1 << DIGIT_BITS)
// Loops stand apart from the kernels, as in generated code. In a kernel, PoCL 7.1 can run a conditional loop twice.
#define APART static __attribute__((noinline))

#if SHORT_ROWS
// Counts the elements before each one, in rows that are much shorter than the list of digits.
APART void FN(sort_rows)(__global T* out, __global long* out_order, __global const T* in, long length, long first,
                         long end) {
  for (long start = first * length; start < end * length; start += length) {
    U ranks[SHORT];
    for (int i = 0; i < length; ++i) ranks[i] = FN(sort_rank)(in[start + i]);
    for (int i = 0; i < length; ++i) {
      int place = 0;
      for (int j = 0; j < length; ++j) place += (ranks[j] < ranks[i]) | ((ranks[j] == ranks[i]) & (j < i));
      out[start + place] = in[start + i];
#ifdef POSITIONS
      out_order[start + place] = i;
#endif
    }
  }
}

// A work item takes `step` rows.
__kernel void FN(sort_short)(__global T* out, __global long* out_order, __global const T* in, long length, long rows,
                             long step) {
  const long first = get_global_id(0) * step;
  FN(sort_rows)(out, out_order, in, length, first, min(first + step, rows));
}
#else
FUNCTION uint FN(sort_digit)(T element, int shift) { return (FN(sort_rank)(element) >> shift) & (DIGITS - 1); }

FUNCTION void FN(sort_tally)(long* counts, __global const T* in, long begin, long end, int shift) {
  for (int digit = 0; digit < DIGITS; ++digit) counts[digit] = 0;
  for (long i = begin; i < end; ++i) ++counts[FN(sort_digit)(in[i], shift)];
}

APART void FN(sort_count_block)(__global long* out, __global const T* in, long begin, long end, long shift) {
  long counts[DIGITS];
  FN(sort_tally)(counts, in, begin, end, shift);
  for (int digit = 0; digit < DIGITS; ++digit) out[digit] = counts[digit];
}

__kernel void FN(sort_count)(__global long* all_counts, __global const T* in, long length, long blocks, long step,
                             long shift) {
  const long task = get_global_id(0), row = task / blocks, begin = task % blocks * step;
  FN(sort_count_block)(all_counts + task * DIGITS, in + row * length, begin, min(begin + step, length), shift);
}

// Orders each row by one digit. A row of one block needs no `all_counts`, and the first digit no `in_order`.
APART void FN(sort_move_block)(long task, __global T* out, __global long* out_order, __global const T* in,
                               __global const long* in_order, __global const long* all_counts, long length, long blocks,
                               long step, long shift) {
  const long row = task / blocks, block = task % blocks, start = row * length;
  const long begin = start + block * step, end = min(begin + step, start + length);
  long counts[DIGITS], places[DIGITS];
  for (int digit = 0; digit < DIGITS; ++digit) counts[digit] = places[digit] = 0;
  if (blocks == 1) FN(sort_tally)(counts, in, begin, end, shift);
  for (long other = 0; other < blocks && blocks > 1; ++other) {
    __global const long* const theirs = all_counts + (row * blocks + other) * DIGITS;
    for (int digit = 0; digit < DIGITS; ++digit) {
      counts[digit] += theirs[digit];
      places[digit] += other < block ? theirs[digit] : 0;
    }
  }
  for (long digit = 0, before = start; digit < DIGITS; before += counts[digit++]) places[digit] += before;

  for (long i = begin; i < end; ++i) {
    const T element = in[i];
    const long place = places[FN(sort_digit)(element, shift)]++;
    out[place] = element;
#ifdef POSITIONS
    out_order[place] = shift == 0 ? i - start : in_order[i];
#endif
  }
}

__kernel void FN(sort_move)(__global T* out, __global long* out_order, __global const T* in,
                            __global const long* in_order, __global const long* all_counts, long length, long blocks,
                            long step, long shift) {
  FN(sort_move_block)(get_global_id(0), out, out_order, in, in_order, all_counts, length, blocks, step, shift);
}
#endif
