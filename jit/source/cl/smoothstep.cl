// OpenCL's smoothstep, with each rounding fixed.
FUNCTION F FN(smoothstep)(F low, F high, F x) {
  const F t = FN(min)(FN(max)((x - low) / (high - low), K(0.0)), K(1.0));
  return t * t * (K(3.0) - K(2.0) * t);
}
