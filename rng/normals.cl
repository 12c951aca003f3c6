// One normal for each word, from the pairs of neighbours.
// A kernel may draw in several places, and a call would pass its vectors through memory.
FUNCTION __attribute__((always_inline)) F FN(normals)(U words) {
  HALF first, second;
  FN_HALF(box_muller)(words.even, words.odd, &first, &second);
#if WIDTH == 4
  return ((F)(first, second)).s0213;
#else
  return ((F)(first, second)).s08192a3b4c5d6e7f;
#endif
}
