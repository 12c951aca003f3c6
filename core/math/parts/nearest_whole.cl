// The nearest whole number, with ties to even. Infinities and NaN pass through.

FUNCTION F FN(nearest_whole)(F x) {
  const F all_whole = PICK(0x1p23, 0x1p52);
  return fabs(x) < all_whole ? copysign((fabs(x) + all_whole) - all_whole, x) : x;
}
