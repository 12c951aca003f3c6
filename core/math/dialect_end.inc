// Undefines BITS and every macro of dialect_begin.inc.

#undef BITS
#undef F
#undef I
#undef U
#undef K
#undef PICK
#undef FRACTION_BITS
#undef FUNCTION
#undef RARE
#undef ANY
#undef RARELY
#undef ROUNDER
#undef FN
#undef AS_F
#undef AS_I
#undef AS_U
#undef TO_F
#undef TO_I
#undef UL
#undef AS_L
