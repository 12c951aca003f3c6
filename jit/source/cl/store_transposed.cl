// Writes the columns of a square of 16 x 16 as rows, each `step` elements after the last. It changes the square.
FUNCTION void FN(store_transposed)(__global T* to, int step, F* square) {
  FN(transpose_square)(square);
  _Pragma("unroll") for (int k = 0; k < 16; ++k) *(__global F*)(to + k * step) = square[k];
}
