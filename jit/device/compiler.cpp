// Asks the system for address space before each call to the compiler.
#include "jit/device/compiler.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cstddef>
#include <new>

namespace steep::detail::jit {
namespace {

// PoCL 3.1 built a reduction of draws in 130 MiB more address space, and a second program in 8. The first build also
// reads the driver's library of built-in functions.
constexpr std::size_t kRoomForFirstBuild = std::size_t{192} << 20, kRoomForLaterBuild = std::size_t{32} << 20;

std::atomic<bool> has_compiled{false}, broken{false};

}  // namespace

bool has_room_to_compile() {
  const std::size_t bytes = has_compiled ? kRoomForLaterBuild : kRoomForFirstBuild;
  // The pages are never touched, so this costs no memory.
  void* const room = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return room != MAP_FAILED && munmap(room, bytes) == 0;
}

void call_compiler(_cl_program*& program, const std::function<void()>& call) {
  constexpr const char* kRanOut =
      "out of host memory: the OpenCL compiler ran out, and cannot be used again in this process";
  if (broken) throw CompilerOutOfMemory(kRanOut);
  if (!has_room_to_compile()) {
    throw CompilerOutOfMemory(
        "out of host memory: the process's limits (see ulimit -v) leave too little for the OpenCL compiler");
  }
  try {
    call();
    has_compiled = true;
  } catch (const std::bad_alloc&) {
    broken = true;
    program = nullptr;
    throw CompilerOutOfMemory(kRanOut);
  }
}

bool compiler_is_broken() { return broken.load(std::memory_order_relaxed); }

}  // namespace steep::detail::jit
