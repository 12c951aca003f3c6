// Knuth's exact sum: a + b is the result plus *low.

FUNCTION F FN(two_sum)(F a, F b, F* low) {
  const F sum = a + b;
  const F part_of_b = sum - a;
  *low = (a - (sum - part_of_b)) + (b - part_of_b);
  return sum;
}
