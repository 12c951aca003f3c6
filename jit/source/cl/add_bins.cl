// Adds the bins that a work-group has used to their elements.
FUNCTION void FN(add_bins)(__global T* to, GROUP_SPACE T* bins, INDEX count) {
#if GPU
  for (int bin = get_local_id(0); bin < count; bin += get_local_size(0)) {
#else
  for (int bin = 0; bin < count; ++bin) {
#endif
    if (AS_U(bins[bin]) != AS_U(-(T)0)) FN(add_shared)(to + bin, bins[bin]);
  }
}
