// Adjacent elements at a whole vector's alignment, which a GPU reads with one instruction.
FUNCTION F FN(load_aligned)(__global const T* from, int live) {
  return live == WIDTH ? *(__global const F*)from : FN(load)(from, live);
}
