// Takes the process's mutexes around each fork.
#include "core/support/locks.hpp"

#include <pthread.h>

#include <array>

namespace steep::detail {
namespace {

constinit std::array<std::mutex, 3> mutexes;

void lock_all() {
  for (std::mutex& each : mutexes) each.lock();
}

void unlock_all() {
  for (std::mutex& each : mutexes) each.unlock();
}

void start_child() {
  ++ObjectMutex::generation;
  unlock_all();
}

[[maybe_unused]] const int registered = pthread_atfork(lock_all, unlock_all, start_child);

}  // namespace

std::mutex& mutex_of(Shared which) { return mutexes[static_cast<std::size_t>(which)]; }

}  // namespace steep::detail
