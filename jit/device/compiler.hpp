// Keeps the driver's compiler from running out of memory, and contains the damage if it does.
//
// PoCL's compiler is C++ behind a C interface. Without memory it aborts, or lets std::bad_alloc unwind through C code
// that holds its locks, after which any call on a program may wait for ever.
#pragma once

#include <functional>
#include <steep/error.hpp>

struct _cl_program;  // NOLINT(bugprone-reserved-identifier): OpenCL's own handle, without its headers.

namespace steep::detail::jit {

/// No tile is small enough to help, but the interpreter may still run the trace.
struct CompilerOutOfMemory : OutOfMemory {
  using OutOfMemory::OutOfMemory;
};

enum class CompilerTask { Compile, LoadBinary };

/// Whether the process's limits, such as `ulimit -v`, leave enough address space.
bool has_room_to(CompilerTask);

/// Makes a call in which the driver may compile. If memory runs out in it, `program` is abandoned and becomes null.
void call_compiler(CompilerTask, _cl_program*& program, const std::function<void()>& call);

/// Whether that has happened. Nothing may be built, launched or released afterwards.
bool compiler_is_broken();

}  // namespace steep::detail::jit
