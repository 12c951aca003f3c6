// quarter_turns for a huge x, by Payne and Hanek's method.
//
// Write |x| = m 2^e with a whole m. The first e bits of 1 / (2 pi) add only whole turns, so m is multiplied by the
// three words that follow them. No number of either precision is so near a multiple of pi/2 that it needs more.

FUNCTION F FN(far_quarter_turns)(F x, U* quadrant) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F unit_high = K(0x1.921fb6p-32);
  const F unit_low = K(-0x1.777a5cp-57);
#else
  const F unit_high = K(0x1.921fb54442d18p-64);
  const F unit_low = K(0x1.1a62633145c07p-118);
#endif
  // END GENERATED
  // The bits of 1 / (2 pi), after one word of zeros.
  // BEGIN GENERATED words
#if BITS == 32
  const unsigned int words[] = {
      0x00000000u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u,
      0x7d4d3770u, 0x36d8a566u, 0x4f10e410u, 0x7f9458eau,
  };
#else
  const unsigned long words[] = {
      0x0000000000000000ul, 0x28be60db9391054aul, 0x7f09d5f47d4d3770ul, 0x36d8a5664f10e410ul,
      0x7f9458eaf7aef158ul, 0x6dc91b8e909374b8ul, 0x01924bba82746487ul, 0x3f877ac72c4a69cful,
      0xba208d7d4baed121ul, 0x3a671c09ad17df90ul, 0x4e64758e60d4ce7dul, 0x272117e2ef7e4a0eul,
      0xc7fe25fff7816603ul, 0xfbcbc462d6829b47ul, 0xdb4d9fb3c9f2c26dul, 0xd3d18fd9a797fa8bul,
      0x5d49eeb1faf97c5eul, 0xcf41ce7de294a4baul, 0x9afed7ec47e35742ul, 0x1580cc11bf1edaeaul,
  };
#endif
  // END GENERATED
  const U one = (U)1, bits = AS_U(fabs(x));
  const U m = (bits & ((one << FRACTION_BITS) - one)) | (one << FRACTION_BITS);
  const U skipped = (bits >> FRACTION_BITS) - (AS_U(PICK(0x1p23, 0x1p52)) >> FRACTION_BITS) + (U)BITS;

  // Each lane needs other words. They all pass through a window, which stops when it holds the right four.
  U w0 = (U)0, w1 = (U)0, w2 = (U)0, w3 = (U)0;
  for (unsigned k = 0; k < sizeof(words) / sizeof(words[0]); ++k) {
    const I moves = (U)(k * BITS) <= skipped + (U)(3 * BITS);
    w0 = moves ? w1 : w0;
    w1 = moves ? w2 : w1;
    w2 = moves ? w3 : w2;
    w3 = moves ? (U)words[k] : w3;
  }
  const U left = skipped & (U)(BITS - 1), right = (U)(BITS - 1) - left;
  const U first = w0 << left | w1 >> 1 >> right;
  const U second = w1 << left | w2 >> 1 >> right;
  const U third = w2 << left | w3 >> 1 >> right;

  // The fraction of a turn, in two words.
  const U low = m * second + mul_hi(m, third);
  const U high = m * first + mul_hi(m, second) + (low < m * second ? one : (U)0);
  const U nearest = (high + (one << (BITS - 3))) >> (BITS - 2);
  *quadrant = x < K(0.0) ? (U)0 - nearest : nearest;

  // The distance to the nearest quarter turn, in three pieces that convert exactly.
  const U negative = AS_U(AS_I(high << 2) >> (BITS - 1));
  const U distance = (high << 2 | low >> (BITS - 2)) ^ negative;
  const U lower_half = (one << (BITS / 2)) - one;
  const F top = TO_F(AS_I(distance & ~lower_half)), middle = TO_F(AS_I(distance & lower_half));
  const F bottom = TO_F(AS_I(((low << 2) ^ negative) >> (BITS - FRACTION_BITS - 1))) * PICK(0x1p-24, 0x1p-53);
  const F r = fma(top, unit_high, fma(middle, unit_high, fma(top + middle, unit_low, bottom * unit_high)));
  return fabs(x) < (F)INFINITY ? FN(flip_sign)(r, negative ^ AS_U(x)) : (F)NAN;
}
