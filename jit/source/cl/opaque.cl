// The same number, but not known to the compiler. PoCL's scalar floor and its kin convert NaN and infinity to integers,
// which is undefined. At run time that is harmless, but given a constant, the compiler drops the rest of the kernel.
FUNCTION F FN(opaque)(F x) {
#if WIDTH == 1 && !GPU
  volatile F held = x;
  return held;
#else
  return x;
#endif
}
