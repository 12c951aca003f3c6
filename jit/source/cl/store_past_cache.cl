// Writes a whole vector, at its alignment. With `is_large`, the array would not stay in the cache, so the processor need
// not first read the memory that it writes. The driver's locks order such writes before the end of the launch.
FUNCTION void FN(store_past_cache)(__global T* to, int is_large, F value) {
#ifdef __x86_64__
  if (is_large) {
    __builtin_nontemporal_store(value, (__global F*)to);
    // Keeps the compiler from merging the two stores into a plain one.
    __asm__ volatile("");
    return;
  }
#endif
  FN(store)(to, WIDTH, value);
}
