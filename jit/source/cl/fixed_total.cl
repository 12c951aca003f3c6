// Adds a whole number of a level's units to a real number, with one rounding. See core/ir/fixed_point.hpp.
//
// A ulong2 is a signed integer of 128 bits, with the low word first.
#define DIGITS (BITS == 32 ? 24 : 53)

FUNCTION ulong2 FN(wide_sum)(ulong2 a, ulong2 b) { return (ulong2)(a.x + b.x, a.y + b.y + (a.x + b.x < a.x)); }

FUNCTION ulong2 FN(wide_negated_if)(bool negates, ulong2 a) { return negates ? (ulong2)(-a.x, -a.y - (a.x != 0)) : a; }

FUNCTION int FN(wide_zeros)(ulong2 a) { return a.y != 0 ? clz(a.y) : 64 + clz(a.x); }

// OpenCL takes a shift's count modulo 64.
FUNCTION ulong2 FN(wide_left)(ulong2 a, int bits) {
  return bits < 64 ? (ulong2)(a.x << bits, a.y << bits | a.x >> 1 >> (63 - bits)) : (ulong2)(0, a.x << bits);
}

// If bits are lost the result is odd, so that a later rounding still goes the right way.
FUNCTION ulong2 FN(wide_right)(ulong2 a, int bits) {
  if (bits >= 64) a = (ulong2)(a.y | (a.x != 0), (long)a.y >> 63);
  bits = bits >= 64 ? min(bits - 64, 63) : bits;
  const ulong lost = a.x << 1 << (63 - bits);
  return (ulong2)(a.x >> bits | a.y << 1 << (63 - bits) | (lost != 0), (long)a.y >> bits);
}

// The exponents here are biased ones. A number with the exponent e counts last places of the reals that have it.
FUNCTION T FN(fixed_total)(T base, ulong2 units, int level) {
  const ulong infinity = AS_U((T)INFINITY), size = AS_U(fabs(base));
  if ((units.x | units.y) == 0 || size >= infinity) return base + (T)0;

  // Both get 126 bits. That leaves room for their sum, and at least two zeros at the end.
  const int field = max((int)(size >> (DIGITS - 1)), 1);
  const ulong2 digits = (ulong2)(0, (size - ((ulong)(field - 1) << (DIGITS - 1))) << (62 - DIGITS));
  const int room = FN(wide_zeros)(FN(wide_negated_if)((long)units.y < 0, units)) - 2;
  const int of_base = field - (126 - DIGITS), of_units = 16 * level - 14 - 31 - room, common = max(of_base, of_units);
  const ulong2 sum = FN(wide_sum)(FN(wide_right)(FN(wide_negated_if)(AS_I(base) < 0, digits), common - of_base),
                                  FN(wide_right)(FN(wide_left)(units, room), common - of_units));
  if ((sum.x | sum.y) == 0) return 0;

  // The digits of the result, with two more that say how to round them.
  const bool is_negative = (long)sum.y < 0;
  const ulong2 positive = FN(wide_negated_if)(is_negative, sum);
  const int shift = FN(wide_zeros)(positive) - 1, exponent = max(common - shift + 127 - DIGITS, 1);
  const ulong kept = FN(wide_right)(FN(wide_left)(positive, shift), exponent - (common - shift) - 2).x;
  const ulong bits = ((ulong)(exponent - 1) << (DIGITS - 1)) + ((kept + 1 + (kept >> 2 & 1)) >> 2);
  return AS_F((U)min(bits, infinity) | (U)is_negative << (BITS - 1));
}
#undef DIGITS
