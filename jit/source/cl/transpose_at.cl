// Transposes a square of 16 x 16 whose rows are at `places` in an array.
FUNCTION void FN(transpose_at)(__global F* array, const int* places) {
  F square[16];
  _Pragma("unroll") for (int k = 0; k < 16; ++k) square[k] = array[places[k]];
  FN(transpose_square)(square);
  _Pragma("unroll") for (int k = 0; k < 16; ++k) array[places[k]] = square[k];
}
