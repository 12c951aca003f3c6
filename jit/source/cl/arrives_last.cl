// Whether the caller is the last of `count` to arrive. It then sees what the others wrote before they came.
//
// OpenCL 1.2 orders memory only within a work-group. So this uses each driver's own fence for the whole device, and
// runs only where DeviceFacts::has_device_fence says that there is one.
FUNCTION void FN(device_fence)(void) {
#if NVIDIA
  asm volatile("membar.gl;" ::: "memory");
#else
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

FUNCTION bool FN(arrives_last)(volatile __global F* arrivals, INDEX count) {
  FN(device_fence)();
  if (atomic_inc(arrivals) != count - 1) return false;
  *arrivals = 0;
  FN(device_fence)();
  return true;
}
