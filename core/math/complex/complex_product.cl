// The real part of (a + ib)(c + id), with the infinities of C's Annex G. For (b, -a, c, d) it is the imaginary part.

// An infinity beats a NaN.
FUNCTION F FN(part_of_factor)(F part, I is_infinite) {
  return part != part ? K(0.0) : FN(direction_of_part)(part, is_infinite);
}

RARE F FN(infinite_product)(F a, F b, F c, F d) {
  const F infinity = (F)INFINITY, imaginary = a * d + b * c;
  const I left = fabs(a) == infinity || fabs(b) == infinity, right = fabs(c) == infinity || fabs(d) == infinity;
  const I is_infinite = left || right || fabs(a * c) == infinity || fabs(b * d) == infinity ||
                        fabs(a * d) == infinity || fabs(b * c) == infinity;
  const F direction = FN(part_of_factor)(a, left) * FN(part_of_factor)(c, right) -
                      FN(part_of_factor)(b, left) * FN(part_of_factor)(d, right);
  return is_infinite && imaginary != imaginary ? infinity * direction : (F)NAN;
}

// With no fma, the factors commute, and a number times its conjugate is real.
FUNCTION F FN(complex_product)(F a, F b, F c, F d) {
  F real = a * c - b * d;
  if (RARELY(real != real)) real = real != real ? FN(infinite_product)(a, b, c, d) : real;
  return real;
}
