// Whether the caller is the last of `count` to arrive. It then sees what the others wrote before they came.
FUNCTION bool FN(arrives_last)(volatile __global F* arrivals, INDEX count) {
  FN(device_fence)();
  if (atomic_inc(arrivals) != count - 1) return false;
  *arrivals = 0;
  FN(device_fence)();
  return true;
}
