// The hyperbolic cosine.

FUNCTION F FN(cosh)(F x) { return FN(hyperbolic)(fabs(x), K(1.0)); }
