// The same number, but not known to the compiler. PoCL's floor and its kin, and its saturating conversions, convert NaN
// and infinity to integers, which is undefined. At run time that is harmless, but given a constant, the compiler drops
// the result or the rest of the kernel. Only PoCL defines the macro below, and it does so for kernels of either shape.
FUNCTION F FN(opaque)(F x) {
#ifdef POCL_DEVICE_ADDRESS_BITS
  volatile F held = x;
  return held;
#else
  return x;
#endif
}
