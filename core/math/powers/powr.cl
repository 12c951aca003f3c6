// x^y, as exp(y log(x)) defines it.

FUNCTION F FN(powr)(F x, F y) { return FN(wide_power)(x, y, K(0.0)); }
