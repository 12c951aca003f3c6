// Asks the system for address space before each call to the compiler.
#include "jit/device/compiler.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cstddef>
#include <new>

namespace steep::detail::jit {
namespace {

// PoCL 3.1 built a reduction of draws in 130 MiB more address space. Most of that is its library of built-in functions,
// which it reads when a source first misses its own cache, so any build from source may need it.
constexpr std::size_t kRoomToCompile = std::size_t{192} << 20, kRoomToLoad = std::size_t{32} << 20;

constexpr const char* kNoRoom =
    "out of host memory: the process's limits (see ulimit -v) leave too little for the OpenCL compiler";
constexpr const char* kRanOut =
    "out of host memory: the OpenCL compiler ran out, and cannot be used again in this process";

std::atomic<bool> broken{false};

}  // namespace

bool has_room_to(CompilerTask task) {
  const std::size_t bytes = task == CompilerTask::Compile ? kRoomToCompile : kRoomToLoad;
  // The pages are never touched, so this costs no memory.
  void* const room = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return room != MAP_FAILED && munmap(room, bytes) == 0;
}

void call_compiler(CompilerTask task, _cl_program*& program, const std::function<void()>& call) {
  if (broken) throw CompilerOutOfMemory(kRanOut);
  if (!has_room_to(task)) throw CompilerOutOfMemory(kNoRoom);
  // Afterwards there may be no memory for the message.
  const CompilerOutOfMemory ran_out(kRanOut);
  try {
    call();
  } catch (const std::bad_alloc&) {
    broken = true;
    program = nullptr;
    throw CompilerOutOfMemory(ran_out);
  }
}

bool compiler_is_broken() { return broken.load(std::memory_order_relaxed); }

}  // namespace steep::detail::jit
