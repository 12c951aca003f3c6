// s (1 - s), for s = sigmoid(x). It is even in x, and below 0 nothing cancels.

FUNCTION F FN(sigmoid_slope)(F x) {
  const F s = FN(sigmoid)(-fabs(x));
  return fma(-s, s, s);
}
