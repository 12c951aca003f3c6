// The greatest lane of an integer vector. Only sqrt.cl needs it, for NVIDIA's floats.
#if NVIDIA && BITS == 32
FUNCTION T FN(greatest)(F x) {
  union { F whole; T lane[WIDTH]; } all = {x};
  T most = all.lane[0];
  _Pragma("unroll") for (int k = 1; k < WIDTH; ++k) most = max(most, all.lane[k]);
  return most;
}
#endif
