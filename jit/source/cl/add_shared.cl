// Adds a number to an element that other work items may add to as well.
#if BITS == 64
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define EXCHANGE_IF atom_cmpxchg
#define ADD atom_add
#else
#define EXCHANGE_IF atomic_cmpxchg
#define ADD atomic_add
#endif

// A macro, because OpenCL 1.2 has no pointer that serves both address spaces.
#if REAL
#define ADD_TO(space) \
  for (U expected, seen = AS_U(-(T)0); expected = seen, \
       (seen = EXCHANGE_IF((volatile space U*)to, expected, AS_U(AS_F(expected) + value))) != expected;) {}
#else
#define ADD_TO(space) ADD((volatile space U*)to, AS_U(value));
#endif

FUNCTION void FN(add_shared)(__global T* to, T value) { ADD_TO(__global) }

#if REAL
FUNCTION T FN(plain_sum)(T a, T b) { return a + b; }
#else
FUNCTION T FN(plain_sum)(T a, T b) { return AS_F(AS_U(a) + AS_U(b)); }
#endif

// On a CPU, a work item has bins of its own.
#if GPU
FUNCTION void FN(add_to_bin)(__local T* to, T value) { ADD_TO(__local) }
#else
FUNCTION void FN(add_to_bin)(T* to, T value) { *to = FN(plain_sum)(*to, value); }
#endif
#undef ADD_TO
#undef ADD
#undef EXCHANGE_IF
