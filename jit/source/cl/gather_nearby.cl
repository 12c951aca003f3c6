// One element for each lane, where the lanes are adjacent except at an array's edges.
FUNCTION F FN(gather_nearby)(__global const T* from, INDEX base, X offsets) {
  if (FN_X(any)(offsets != offsets.s0 + IOTA)) return FN(gather_scattered)(from, base, offsets);
  return FN(load)(from + base + offsets.s0, WIDTH);
}
