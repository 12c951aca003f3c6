// Exchanges the rows and the columns of a square of 16 x 16.
//
// In f32, each shuffle is one instruction for each register of AVX2. Taking even and odd lanes would be two.
static inline __attribute__((always_inline)) void FN(transpose_square)(F* square) {
  F rows[16], next[16];
  // First each block of 4 x 4 is turned, by interleaving twice.
  _Pragma("unroll") for (int k = 0; k < 16; k += 4) {
    F four[4];
    _Pragma("unroll") for (int j = 0; j < 4; ++j) four[j] = square[k + j];
    _Pragma("unroll") for (int round = 0; round < 2; ++round) {
      _Pragma("unroll") for (int j = 0; j < 2; ++j) {
        const F a = four[j], b = four[j + 2];
        next[2 * j] = (F)(a.s0, b.s0, a.s1, b.s1, a.s4, b.s4, a.s5, b.s5, a.s8, b.s8, a.s9, b.s9, a.sc, b.sc, a.sd, b.sd);
        next[2 * j + 1] =
            (F)(a.s2, b.s2, a.s3, b.s3, a.s6, b.s6, a.s7, b.s7, a.sa, b.sa, a.sb, b.sb, a.se, b.se, a.sf, b.sf);
      }
      _Pragma("unroll") for (int j = 0; j < 4; ++j) four[j] = next[j];
    }
    _Pragma("unroll") for (int j = 0; j < 4; ++j) rows[k + j] = four[j];
  }
  // Then the blocks change places.
  _Pragma("unroll") for (int j = 0; j < 4; ++j) {
    const F a = rows[j], b = rows[j + 4], c = rows[j + 8], d = rows[j + 12];
    square[j] = (F)(a.lo.lo, b.lo.lo, c.lo.lo, d.lo.lo);
    square[j + 4] = (F)(a.lo.hi, b.lo.hi, c.lo.hi, d.lo.hi);
    square[j + 8] = (F)(a.hi.lo, b.hi.lo, c.hi.lo, d.hi.lo);
    square[j + 12] = (F)(a.hi.hi, b.hi.hi, c.hi.hi, d.hi.hi);
  }
}
