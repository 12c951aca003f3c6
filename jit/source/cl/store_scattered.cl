// Writes the first `live` lanes, each at its own offset.
FUNCTION void FN(store_scattered)(__global T* to, X offsets, int live, F value) {
  union { F whole; T lane[WIDTH]; } elements = {value};
  union { X whole; INDEX lane[WIDTH]; } places = {offsets};
  for (int k = 0; k < WIDTH; ++k) {
    if (k < live) to[places.lane[k]] = elements.lane[k];
  }
}
