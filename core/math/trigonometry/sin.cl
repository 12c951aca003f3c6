// The sine.

FUNCTION F FN(sin)(F x) { return FN(shifted_sine)(x, 0); }
