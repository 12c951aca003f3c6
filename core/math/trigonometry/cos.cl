// The cosine.

FUNCTION F FN(cos)(F x) { return FN(shifted_sine)(x, 1); }
