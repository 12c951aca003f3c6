// The real part of (a + ib) / (c + id), with the special values of C's Annex G, and no overflow or underflow on the way.
// For (b, -a, c, d) it is the imaginary part.

// (a c + b d) / (c c + d d), with the exponents of the four kept apart until the end.
FUNCTION F FN(rescaled_quotient)(F a, F b, F c, F d) {
  F na, nb, nc, nd;
  const F ma = FN(split)(fabs(a), &na), mb = FN(split)(fabs(b), &nb);
  const F mc = FN(split)(fabs(c), &nc), md = FN(split)(fabs(d), &nd);
  const F larger_term = na + nc > nb + nd ? na + nc : nb + nd, above = larger_term < K(-1e4) ? K(0.0) : larger_term;
  const F first = FN(scale)(ma * mc, na + nc - above) * copysign(K(1.0), a) * copysign(K(1.0), c);
  const F second = FN(scale)(mb * md, nb + nd - above) * copysign(K(1.0), b) * copysign(K(1.0), d);
  const F below = nc > nd ? nc : nd, x = FN(scale)(mc, nc - below), y = FN(scale)(md, nd - below);
  const F ratio = (first + second) / (x * x + y * y);
  return ratio == K(0.0) ? ratio : copysign(FN(scale)(fabs(ratio), above - (below + below)), ratio);
}

RARE F FN(extreme_quotient)(F a, F b, F c, F d) {
  const F infinity = (F)INFINITY;
  const I top_is_finite = fabs(a) < infinity && fabs(b) < infinity;
  const I top_is_infinite = fabs(a) == infinity || fabs(b) == infinity;
  const I bottom_is_finite = fabs(c) < infinity && fabs(d) < infinity;
  const I bottom_is_infinite = fabs(c) == infinity || fabs(d) == infinity;
  const F direction = FN(direction_of_part)(a, top_is_infinite) * FN(direction_of_part)(c, bottom_is_infinite) +
                      FN(direction_of_part)(b, top_is_infinite) * FN(direction_of_part)(d, bottom_is_infinite);
  F real = top_is_finite && bottom_is_finite ? FN(rescaled_quotient)(a, b, c, d) : (F)NAN;
  real = top_is_infinite && bottom_is_finite ? infinity * direction : real;
  real = top_is_finite && bottom_is_infinite ? copysign(K(0.0), direction) : real;
  return c == K(0.0) && d == K(0.0) ? copysign(infinity, c) * a : real;
}

FUNCTION F FN(complex_quotient)(F a, F b, F c, F d) {
  const F least = PICK(0x1p-40, 0x1p-300), most = PICK(0x1p40, 0x1p300);
  const F top = fabs(a) + fabs(b), bottom = c * c + d * d;
  F real = (a * c + b * d) / bottom;
  const I is_extreme = !(bottom > least && bottom < most && top < most && (top > least || top == K(0.0)));
  if (RARELY(is_extreme)) real = is_extreme ? FN(extreme_quotient)(a, b, c, d) : real;
  return real;
}
