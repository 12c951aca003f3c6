// log(1 + x).

FUNCTION F FN(log1p)(F x) {
  F result = copysign(FN(tame_log1p)(x), x);
  const I unusual = !(x > K(-1.0) && x < K(0x1p100));
  if (RARELY(unusual)) result = unusual ? FN(far_log)(K(1.0) + x, K(0.0)) : result;
  return result;
}
