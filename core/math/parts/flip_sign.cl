// x, negated if the top bit of `bits` is set.

FUNCTION F FN(flip_sign)(F x, U bits) { return AS_F(AS_U(x) ^ (bits & ((U)1 << (BITS - 1)))); }
