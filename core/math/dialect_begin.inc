// Defines the dialect of the shared .cl files for C++ scalars, until dialect_end.inc.
//
// Include <bit>, <cmath> and <cstdint>, open a namespace and define BITS as 32 or 64 first. The two precisions become
// overloads. Compile with -ffp-contract=off, or the host's bits will differ from a device's.
//
// On a device F, I, U and UL may be vectors, so a .cl file follows three rules:
// - It calls no built-in but fma, sqrt (best as FN(sqrt)), fabs, copysign and mul_hi.
// - It uses a comparison only as a condition, since true is 1 in a scalar but -1 in a vector.
// - It branches only to skip work, as in `if (ANY(test)) y = test ? FN(slow)(x) : y`. ANY holds if the test does in
//   any lane, and the select keeps a lane's bits independent of its neighbours. RARELY is an ANY that seldom holds, and
//   a RARE function stays out of line. Every loop is bounded.

#if BITS == 32
#define F float
#define I std::int32_t
#define U std::uint32_t
#define K(literal) (literal##f)
#define PICK(f32, f64) (f32##f)
#define FRACTION_BITS 23
#elif BITS == 64
#define F double
#define I std::int64_t
#define U std::uint64_t
#define K(literal) (literal)
#define PICK(f32, f64) (f64)
#define FRACTION_BITS 52
#else
#error "Define BITS as 32 or 64 before including dialect_begin.inc"
#endif

// Inlined, a function takes the instructions that its caller may use, and above all fma.
#define FUNCTION [[gnu::always_inline]] inline
#define RARE [[gnu::noinline]] inline
#define ANY(test) static_cast<bool>(test)
#define RARELY(test) __builtin_expect(ANY(test), 0)
#define ROUNDER PICK(0x1.8p23, 0x1.8p52)
#define FN(name) name
#define AS_F(x) std::bit_cast<F>(x)
#define AS_I(x) std::bit_cast<I>(x)
#define AS_U(x) std::bit_cast<U>(x)
#define TO_F(i) static_cast<F>(i)
#define TO_I(x) static_cast<I>(x)
#define UL std::uint64_t
#define AS_L(x) std::bit_cast<std::int64_t>(x)

// The global functions of these names take doubles only.
using std::copysign;
using std::fabs;
using std::fma;
using std::sqrt;
inline U mul_hi(U a, U b) { return static_cast<U>(__extension__ static_cast<unsigned __int128>(a) * b >> BITS); }
// A device has quicker forms of these in jit/source/cl, which says what arguments they take.
inline F tame_sqrt(F x) { return sqrt(x); }
inline F tame_reciprocal(F x) { return 1 / x; }
