// x - n y for the whole n nearest to x / y, with ties to even. It is always exact.

FUNCTION F FN(remainder)(F x, F y) {
  // An even multiple of y goes first, which leaves an n of 0, 1 or 2.
  const F b = fabs(y);
  const F rest = FN(fmod)(fabs(x), b + b);
  const F once = rest - b;
  const F result = rest + rest > b ? (once + once >= b ? once - b : once) : rest;
  return FN(flip_sign)(result, AS_U(x));
}
