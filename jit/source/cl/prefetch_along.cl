// Asks for what a loop will load some passes later, if it goes on by the same distance. That may lie outside the array.
FUNCTION void FN(prefetch_along)(__global const void* place, __global const void* last_place) {
#if NVIDIA
  asm volatile("prefetch.global.L1 [%0];" : : "l"((T)place + 4 * ((T)place - (T)last_place)));
#endif
}
