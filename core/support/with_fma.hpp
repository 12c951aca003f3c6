// Compiles a loop of the host a second time, for processors that have AVX2 and fma. A build for any x86-64 has narrow
// vectors, and calls the C library for each fma. The bits are the same, since the compiler contracts nothing.
#pragma once

namespace steep::detail {

#if defined(__x86_64__) && !defined(__FMA__)
template <class Work>
[[gnu::target("avx2,fma"), gnu::flatten]] void call_with_fma(const Work& work) {
  work();
}
#endif

/// Calls `work()`, with all that can be inlined into it.
template <class Work>
void with_fma(const Work& work) {
#if defined(__x86_64__) && !defined(__FMA__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return call_with_fma(work);
#endif
  work();
}

}  // namespace steep::detail
