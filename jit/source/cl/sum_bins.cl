// A work-group's own sums for a scatter with few targets. They pass into the table at the end of each step.
//
// While the levels are sought, the first `count` words hold those. A GPU then keeps each sum in words of 32 bits,
// `count` apart, since only for those is an atomic addition one instruction. What overflows from them goes straight to
// the table. On a CPU a work-group is one work item, and a sum is two neighbouring words of 64 bits.
#if GPU
#define BIN_WORD uint
#define WORDS_IN_BIN (BITS / 32 + 1)
#else
#define BIN_WORD ulong
#define WORDS_IN_BIN 2
#endif

typedef struct {
  GROUP_SPACE BIN_WORD* words;
  GROUP_SPACE uchar* levels;  // those of the table, once they are known
  int count;                  // 0 if the scatter uses none
} FN(sum_bins);

FUNCTION void FN(raise_bin)(FN(sum_bins) bins, int bin, uint to) {
#if GPU
  if (to & NOT_FINITE) {
    atomic_or(bins.words + bin, to);
  } else {
    atomic_max(bins.words + bin, to);
  }
#else
  if (to > (bins.words[bin] & ~NOT_FINITE)) bins.words[bin] = (bins.words[bin] & NOT_FINITE) | to;
#endif
}

FUNCTION void FN(add_to_sum_bin)(FN(sum_bins) bins, FN(sum_table) table, int bin, ulong low, ulong high) {
#if GPU
  __local uint* word = bins.words + bin;
  const uint carry = atomic_add(word, (uint)low) > ~(uint)low;
  word += bins.count;
#if BITS == 32
  const long leading = ((long)low >> 32) + carry;
#else
  const ulong middle = (low >> 32) + carry;
  const long leading = high + ((atomic_add(word, (uint)middle) + middle) >> 32);
  word += bins.count;
#endif
  const long overflow = ((int)atomic_add(word, (uint)leading) + leading + 0x80000000l) >> 32;
  if (overflow != 0) FN(add_to_slot)(table, bin, 0, (ulong)overflow << (BITS - 32));
#else
  const ulong sum = bins.words[2 * bin] + low;
  bins.words[2 * bin] = sum;
  bins.words[2 * bin + 1] += high + (sum < low);
#endif
}

FUNCTION void FN(clear_sum_bin)(FN(sum_bins) bins, int bin) {
  for (int word = 0; word < WORDS_IN_BIN; ++word) bins.words[word * bins.count + bin] = 0;
}

FUNCTION void FN(pass_on_sum_bin)(FN(sum_bins) bins, FN(sum_table) table, int bin) {
#if GPU
  const ulong low = bins.words[bin] | (ulong)bins.words[bins.count + bin] << 32;
  const ulong high = BITS == 32 ? (long)low >> 63 : (int)bins.words[(WORDS_IN_BIN - 1) * bins.count + bin];
#else
  const ulong low = bins.words[2 * bin], high = bins.words[2 * bin + 1];
#endif
  if ((low | high) != 0) FN(add_to_slot)(table, bin, low, high);
}
#undef WORDS_IN_BIN
