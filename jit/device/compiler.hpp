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

/// Whether the process's limits, such as `ulimit -v`, leave room to load a driver and compile with it.
bool has_room_to_compile();

/// Makes a call in which the driver may compile. If memory runs out in it, `program` is abandoned and becomes null.
void call_compiler(_cl_program*& program, const std::function<void()>& call);

/// Whether that has happened. Nothing may be built, launched or released afterwards.
bool compiler_is_broken();

}  // namespace steep::detail::jit
