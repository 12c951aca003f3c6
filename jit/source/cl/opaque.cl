// The same number, but not known to the compiler. PoCL's scalar functions convert NaN and infinity to integers, which is
// undefined. At run time that is harmless, but given a constant, the compiler drops the result or the rest of the kernel.
FUNCTION F FN(opaque)(F x) {
  volatile F held = x;
  return held;
}
