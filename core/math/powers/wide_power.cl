// x^(y + y_low), as 2 to the power of y log2(x). It is NaN for a negative x, and where that product is 0 times
// infinity.

FUNCTION F FN(wide_power)(F x, F y, F y_low) {
  F logarithm_low;
  const F logarithm = FN(wide_log2)(x, &logarithm_low);
  const F rounded = fma(y, logarithm, ROUNDER);
  const F r = fma(y, logarithm, ROUNDER - rounded);
  return FN(quick_scale)(FN(wide_exp2)(r, fma(y_low, logarithm, y * logarithm_low)), rounded);
}
