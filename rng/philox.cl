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
  const uint2 a = FN_HALF(wide_product)(words.v[0], PHILOX_M4x32_0), b = FN_HALF(wide_product)(words.v[2], PHILOX_M4x32_1);
  return (F)(b.y ^ words.v[1] ^ (key.v[0] + 9 * PHILOX_W32_0), b.x, a.y ^ words.v[3] ^ (key.v[1] + 9 * PHILOX_W32_1), a.x);
#else
  const philox4x32_ctr_t words = philox4x32(counter, key);
  return (F)(words.v[0], words.v[1], words.v[2], words.v[3]);
#endif
}
#else
// Random123's rounds, rearranged so that each needs one vector product. A word is the low half of a 64-bit lane, which
// is what a vector multiplier takes. The high halves hold rubbish that never reaches a low one.
// As a call, it would pass its vectors through memory and expand its key each time.
FUNCTION __attribute__((always_inline)) F FN(philox)(ulong seed, ulong draw, ulong block) {
  const ulong4 blocks = block + (ulong4)(0, 1, 2, 3);
  // Words 0 and 2 of each block, and words 3 and 1, which their products meet.
  ulong8 even = (ulong8)(blocks, (ulong4)draw), odd = (ulong8)((ulong4)(draw >> 32), WIDE ? blocks >> 32 : (ulong4)0);
  const ulong8 factors = (ulong8)((ulong4)PHILOX_M4x32_0, (ulong4)PHILOX_M4x32_1);
  philox4x32_key_t key = {{(uint)seed, (uint)(seed >> 32)}};
  // A round would have to exchange the halves of both vectors. It only notes which are the wrong way round. Where the two
  // differ in that, one shuffle both exchanges the product's halves and takes its high words.
  bool turns_even = false, turns_odd = false;
  _Pragma("unroll") for (int round = 0; round < 10; ++round) {
    const ulong8 product = (even & 0xffffffffUL) * (turns_even ? factors.s45670123 : factors);
    const ulong8 high = turns_even == turns_odd ? product >> 32 : as_ulong8(AS_F(product).s98badcfe10325476);
    even = high ^ odd ^ as_ulong8((F)((uint8)key.v[!turns_odd], (uint8)key.v[turns_odd]));
    odd = product;
    const bool turns_product = turns_even;
    turns_even = !turns_odd;
    turns_odd = turns_product;
    key = _philox4x32bumpkey(key);
  }
  // Both end turned.
  return ((F)(AS_F(even).even, AS_F(odd).even)).s480c591d6a2e7b3f;
}
#endif
