// Of an infinite complex number, C's Annex G keeps only the direction: 1 for an infinite part and 0 for another.

FUNCTION F FN(direction_of_part)(F part, I is_infinite) {
  // The sign of a NaN differs between engines.
  const F direction = part != part ? K(0.0) : copysign(fabs(part) == (F)INFINITY ? K(1.0) : K(0.0), part);
  return is_infinite ? direction : part;
}
