// Divides ascending positions. Vectors have no division, and most lie within one row.
FUNCTION F FN(quotient)(F ascending, T extent) {
  const T first = ascending.s0 / extent;
  return FN(any)(ascending - first * extent >= extent) ? ascending / extent : (F)first;
}
