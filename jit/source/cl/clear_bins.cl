// Fills a work-group's bins with -0, which changes no number when it is added.
FUNCTION void FN(clear_bins)(GROUP_SPACE T* bins, INDEX count) {
#if GPU
  for (int bin = get_local_id(0); bin < count; bin += get_local_size(0)) bins[bin] = -(T)0;
#else
  for (int bin = 0; bin < count; ++bin) bins[bin] = -(T)0;
#endif
}
