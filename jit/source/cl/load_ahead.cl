// Adjacent elements of an array that a CPU reads from end to end. Its own prefetcher stops at the end of each page.
FUNCTION F FN(load_ahead)(__global const T* from, int live) {
  // PoCL ignores OpenCL's `prefetch`, and only a compiler that makes machine code itself is sure to take the built-in.
#ifdef __x86_64__
  __builtin_prefetch((const void*)((size_t)from + 2048));
#endif
  return FN(load)(from, live);
}
