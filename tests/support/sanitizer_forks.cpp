// Linked into a program that forks under AddressSanitizer. Before LLVM 18, and so in GCC 12, the sanitizer does not
// lock its allocator around a fork as the C library does. A child then waits for ever if another thread, such as a
// driver's, was allocating. The functions that lock it are hidden, so the program links the sanitizer statically.
#include <pthread.h>

// NOLINTBEGIN(bugprone-reserved-identifier): these are the sanitizer's names.
namespace __lsan {
void LockAllocator();
void UnlockAllocator();
}  // namespace __lsan
namespace __asan {
[[gnu::weak]] void InstallAtForkHandler();
}  // namespace __asan
// NOLINTEND(bugprone-reserved-identifier)

namespace {

void lock_allocator_around_forks() {
  if (&__asan::InstallAtForkHandler == nullptr)
    pthread_atfork(__lsan::LockAllocator, __lsan::UnlockAllocator, __lsan::UnlockAllocator);
}

// The handler that is registered first locks last. Others allocate, so this runs before any library's constructor.
[[gnu::used, gnu::section(".preinit_array")]] void (*const kAtStart)() = lock_allocator_around_forks;

}  // namespace
