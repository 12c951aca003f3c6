// Defines the dialect of the shared .cl files for C++ scalars, until dialect_end.inc.
//
// Include <bit>, <cmath> and <cstdint>, open a namespace and define BITS as 32 or 64 first. The two precisions become
// overloads. Compile with -ffp-contract=off, or the host's bits will differ from a device's.
//
// On a device F, I and U may be vectors. So a .cl file has no branches, loops or tables, calls no built-in but fma,
// sqrt (best as FN(sqrt)) and fabs, and uses a comparison only as the condition of ?: (true is 1 in a scalar but -1 in a vector).

#if BITS == 32
#define F float
#define I std::int32_t
#define U std::uint32_t
#define K(literal) (literal##f)
#elif BITS == 64
#define F double
#define I std::int64_t
#define U std::uint64_t
#define K(literal) (literal)
#else
#error "Define BITS as 32 or 64 before including dialect_begin.inc"
#endif

#define FUNCTION inline
#define FN(name) name
#define AS_F(x) std::bit_cast<F>(x)
#define AS_I(x) std::bit_cast<I>(x)
#define AS_U(x) std::bit_cast<U>(x)
#define TO_F(i) static_cast<F>(i)

// The global functions of these names take doubles only.
using std::fabs;
using std::fma;
using std::sqrt;
inline F tame_sqrt(F x) { return sqrt(x); }
