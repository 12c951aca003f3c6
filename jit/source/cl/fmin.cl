// A NaN is dropped, and -0 is below +0.
FUNCTION F FN(fmin)(F a, F b) {
  return a != a ? b : b != b ? a : FN(min)(a, b);
}
