// The neighbour of x on the side of y. The bits of a magnitude count up as it grows.

FUNCTION F FN(nextafter)(F x, F y) {
  // A zero takes the sign of y, so that it can only grow.
  const F start = x == K(0.0) ? copysign(x, y) : x;
  const I grows = FN(flip_sign)(y, AS_U(start)) > fabs(x);
  const F neighbour = AS_F(AS_U(start) + (grows ? (U)1 : ~(U)0));
  return x < y || x > y ? neighbour : x == y ? y : x + y;
}
