// One element for each lane.
FUNCTION F FN(gather)(__global const T* from, INDEX base, X offsets) {
  // A CPU's addressing adds the base for free. On a GPU that would be a 64-bit addition in each lane.
#if GPU
  const UX at = AS_UX(base + offsets);
#else
  const X at = offsets;
  from += base;
#endif
#define ELEMENT(position) from[position]
  return MAP(ELEMENT, at);
#undef ELEMENT
}
