// Adds the products of two panels to the totals of a tile, on a CPU. jit/emit/product_cpu.cpp says how they lie.
//
// A strip is two parts of 64 bytes wide. It stays in the nearest cache while all rows pass by, as many at once as the
// registers have room for. Integers come as unsigned ones, which wrap.
#define STRIP (1024 / BITS)
#ifdef __AVX512F__
#define MOST_ROWS 12
#define PARTS 2
#else
#define MOST_ROWS 6
#define PARTS 1
#endif
#if BITS == 32
#define PART F
#else
#define PART HALF
#endif

static inline __attribute__((always_inline)) void FN(multiply_rows)(
    __global PART* totals, __global const T* left, __global const PART* right, int depth, int rows, int terms,
    int is_first) {
  PART sums[MOST_ROWS][PARTS];
  _Pragma("unroll") for (int y = 0; y < MOST_ROWS; ++y) {
    _Pragma("unroll") for (int x = 0; x < PARTS; ++x) sums[y][x] = y >= rows || is_first ? (PART)0 : totals[2 * y + x];
  }
  _Pragma("unroll 2") for (long k = 0; k < terms; ++k) {
    _Pragma("unroll") for (int y = 0; y < MOST_ROWS; ++y) {
      _Pragma("unroll") for (int x = 0; x < PARTS; ++x) {
        if (y >= rows) continue;
        const PART a = left[y * depth + k], b = right[2 * k + x];
#if REAL
        sums[y][x] = fma(a, b, sums[y][x]);
#else
        sums[y][x] += a * b;
#endif
      }
    }
  }
  _Pragma("unroll") for (int y = 0; y < MOST_ROWS; ++y) {
    _Pragma("unroll") for (int x = 0; x < PARTS; ++x) {
      if (y < rows) totals[2 * y + x] = sums[y][x];
    }
  }
}

// The panels have room for `depth` terms, and the totals for `tile_rows` rows. With `is_first`, those start from +0.
FUNCTION void FN(multiply_panels)(__global T* totals, int tile_rows, __global const T* left, __global const T* right,
                                  int depth, int rows, int columns, int terms, int is_first) {
  for (int column = 0; column < columns; column += STRIP) {
    for (int part = 0; part < 2 && column + part * STRIP / 2 < columns; part += PARTS) {
      __global PART* const to = (__global PART*)(totals + column * tile_rows) + part;
      __global const PART* const strip = (__global const PART*)(right + column * depth) + part;
      int row = 0;
      for (; row + MOST_ROWS <= rows; row += MOST_ROWS)
        FN(multiply_rows)(to + 2 * row, left + row * depth, strip, depth, MOST_ROWS, terms, is_first);
      for (; row < rows; row += MOST_ROWS / 3)
        FN(multiply_rows)(to + 2 * row, left + row * depth, strip, depth, MOST_ROWS / 3, terms, is_first);
    }
  }
}
#undef STRIP
#undef MOST_ROWS
#undef PARTS
#undef PART
