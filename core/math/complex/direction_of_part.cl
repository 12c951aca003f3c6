// Of an infinite complex number, C's Annex G keeps only the direction: 1 for an infinite part and 0 for another.

FUNCTION F FN(direction_of_part)(F part, I is_infinite) {
  return is_infinite ? copysign(fabs(part) == (F)INFINITY ? K(1.0) : K(0.0), part) : part;
}
