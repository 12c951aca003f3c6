// The words of WIDTH / 4 Philox4x32-10 blocks in a row.
#if GPU
// With a 64-bit product, NVIDIA's compiler spends a third of each round on adding 0 to its high half.
#undef R123_USE_64BIT
#undef R123_USE_MULHILO32_MULHI_INTRIN
#define R123_USE_64BIT 0
#define R123_USE_MULHILO32_MULHI_INTRIN 1
#define R123_MULHILO32_MULHI_INTRIN mul_hi
#endif
#include <Random123/philox.h>
#if WIDTH == 4
FUNCTION F FN(philox)(ulong seed, ulong draw, ulong block) {
  const philox4x32_ctr_t counter = {{(uint)block, (uint)(block >> 32), (uint)draw, (uint)(draw >> 32)}};
  const philox4x32_key_t key = {{(uint)seed, (uint)(seed >> 32)}};
#if NVIDIA
  // In the last round its compiler would multiply twice, once for each half.
  const philox4x32_ctr_t words = philox4x32_R(9, counter, key);
  const uint2 a = FN2(wide_product)(words.v[0], PHILOX_M4x32_0), b = FN2(wide_product)(words.v[2], PHILOX_M4x32_1);
  return (F)(b.y ^ words.v[1] ^ (key.v[0] + 9 * PHILOX_W32_0), b.x, a.y ^ words.v[3] ^ (key.v[1] + 9 * PHILOX_W32_1), a.x);
#else
  const philox4x32_ctr_t words = philox4x32(counter, key);
  return (F)(words.v[0], words.v[1], words.v[2], words.v[3]);
#endif
}
#else
// Random123's round is a macro over a word type. Here a word is the low half of a 64-bit lane, which is
// what a vector multiplier takes. The high halves hold rubbish that never reaches a low one.
struct r123array4x32v { ulong4 v[4]; };
struct r123array2x32v { ulong4 v[2]; };
FUNCTION ulong4 mulhilo32v(ulong4 a, ulong4 b, ulong4* high) {
  const ulong4 product = (a & 0xffffffffUL) * (b & 0xffffffffUL);
  *high = product >> 32;
  return product;
}
#define PHILOX_M4x32v_0 ((ulong4)PHILOX_M4x32_0)
#define PHILOX_M4x32v_1 ((ulong4)PHILOX_M4x32_1)
_philox4xWround_tpl(32v, ulong4)

// As a call, it would pass its vectors through memory and expand its key each time.
FUNCTION __attribute__((always_inline)) F FN(philox)(ulong seed, ulong draw, ulong block) {
  const ulong4 blocks = block + (ulong4)(0, 1, 2, 3);
#if WIDE
  struct r123array4x32v words = {{blocks, blocks >> 32, (ulong4)draw, (ulong4)(draw >> 32)}};
#else
  struct r123array4x32v words = {{blocks, (ulong4)0, (ulong4)draw, (ulong4)(draw >> 32)}};
#endif
  philox4x32_key_t key = {{(uint)seed, (uint)(seed >> 32)}};
  _Pragma("unroll") for (int round = 0; round < 10; ++round) {
    const struct r123array2x32v keys = {{as_ulong4((uint8)key.v[0]), as_ulong4((uint8)key.v[1])}};
    words = _philox4x32vround(words, keys);
    key = _philox4x32bumpkey(key);
  }
  const F by_word = (F)(as_uint8(words.v[0]).even, as_uint8(words.v[1]).even, as_uint8(words.v[2]).even, as_uint8(words.v[3]).even);
  return by_word.s048c159d26ae37bf;
}
#endif
