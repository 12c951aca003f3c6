// Linked into every program of a sanitized build. Only reports from within a driver are suppressed.
// What Steep holds of a driver's is counted by tests/system/injection.

// NOLINTBEGIN(bugprone-reserved-identifier, misc-use-internal-linkage): the sanitizers look for these names.
extern "C" {

// A driver's compiler allocates a great deal, so long stacks would slow every build. LLVM also replaces a thread's
// signal stack, which the sanitizer would then try to free. And its guess at a loaded driver's thread-local
// memory can crash the leak check.
const char* __asan_default_options() {
  return "malloc_context_size=4:quarantine_size_mb=32:use_sigaltstack=0:intercept_tls_get_addr=0";
}
const char* __ubsan_default_options() { return "print_stacktrace=1"; }
const char* __lsan_default_options() { return "print_suppressions=0"; }
const char* __lsan_default_suppressions() {
  return "leak:libpocl\nleak:libLLVM\nleak:libclang-cpp\nleak:libOpenCL\nleak:liboclgrind\n";
}

const char* __tsan_default_options() { return "halt_on_error=1"; }
const char* __tsan_default_suppressions() { return "race:libpocl\ndeadlock:libpocl\nmutex:libpocl\n"; }
}
// NOLINTEND(bugprone-reserved-identifier, misc-use-internal-linkage)
