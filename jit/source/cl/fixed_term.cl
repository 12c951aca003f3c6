// Turns real numbers into whole ones, by the rule of core/ir/fixed_point.hpp.
//
// Levels count from 1, and level n ends with the biased exponent 16 n - 14. Its numbers with that exponent have their
// last place 31 bits above the level's unit. Infinities and NaN have the flags of sum_table.cl instead.

// It is 0 for -0, which changes no sum. A NaN counts as both infinities.
FUNCTION U FN(fixed_level)(F values) {
  const U size = AS_U(fabs(values)), infinity = AS_U((F)INFINITY);
  const U flag = size > infinity ? (U)NOT_FINITE : AS_I(values) < 0 ? (U)MINUS_INFINITY : (U)PLUS_INFINITY;
  const U level = size >= infinity ? flag : ((size >> FRACTION_BITS) + 29) >> 4;
  return AS_U(values) == AS_U(-(F)0) ? (U)0 : level;
}

// The nearest number of units, in 128 bits. `level` is at most NO_TERM, and no less than the values' own.
FUNCTION UL FN(fixed_term)(F values, U level, UL* high) {
  const I size = AS_I(fabs(values)), field = size >> FRACTION_BITS, exponent = field == 0 ? (I)1 : field;
  const I left = exponent + 31 - (16 * AS_I(level) - 14);
  const I right = left >= 0 ? (I)0 : left < 1 - BITS ? (I)(BITS - 1) : -left;
  const I digits = size - ((exponent - 1) << FRACTION_BITS), rounded = ((2 * digits >> right) + 1) >> 1;
  const L term = TO_L(AS_I(values) < 0 ? -rounded : rounded), shift = TO_L(left < 0 ? (I)0 : left);
  *high = AS_UL(term >> 1 >> (63 - shift));
  return AS_UL(term) << AS_UL(shift);
}
