// The hyperbolic sine.

FUNCTION F FN(sinh)(F x) { return copysign(FN(hyperbolic)(fabs(x), K(-1.0)), x); }
