// Exchanges the rows and the columns of a square of 16 x 16.
FUNCTION void FN(transpose_square)(F* square) {
  // Each round moves one bit of an element's column to its row, and one the other way.
  _Pragma("unroll") for (int round = 0; round < 4; ++round) {
    F next[16];
    _Pragma("unroll") for (int k = 0; k < 8; ++k) {
      next[k] = (F)(square[2 * k].even, square[2 * k + 1].even);
      next[k + 8] = (F)(square[2 * k].odd, square[2 * k + 1].odd);
    }
    _Pragma("unroll") for (int k = 0; k < 16; ++k) square[k] = next[k];
  }
}
