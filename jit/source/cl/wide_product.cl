// The low and the high half of a product, by one of NVIDIA's instructions.
#if NVIDIA && BITS == 32 && WIDTH == 2
FUNCTION F FN(wide_product)(T a, T b) {
  T low, high;
  asm("{ .reg .u64 p; mul.wide.u32 p, %2, %3; mov.b64 {%0, %1}, p; }" : "=r"(low), "=r"(high) : "r"(a), "r"(b));
  return (F)(low, high);
}
#endif
