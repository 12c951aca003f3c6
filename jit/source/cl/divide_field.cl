// a / b, where a is often 0, as a field is before a wave has reached it, or a state where it is masked.
// NVIDIA's division takes a slow path for that.
FUNCTION F FN(divide_field)(F a, F b) {
#if NVIDIA
  const F one = K(1.0), least = K(0x1p-126);
  const F quotient = (a == 0 && fabs(b) >= least ? one : a) / b;
  return a == 0 && fabs(b) >= least ? a * quotient : quotient;
#else
  return a / b;
#endif
}
