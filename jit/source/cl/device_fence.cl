// OpenCL 1.2 orders memory only within a work-group. This is each driver's own fence for the whole device, and runs only
// where DeviceFacts::has_device_fence says that there is one.
FUNCTION void FN(device_fence)(void) {
#if NVIDIA
  asm volatile("membar.gl;" ::: "memory");
#else
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}
