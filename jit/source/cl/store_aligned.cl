// Writes the first `live` lanes, at a whole vector's alignment.
FUNCTION void FN(store_aligned)(__global T* to, int live, F value) {
  if (live == WIDTH) {
    *(__global F*)to = value;
  } else {
    FN(store)(to, live, value);
  }
}
