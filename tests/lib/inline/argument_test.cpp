// Arguments against the signature that the driver reports: what converts, and what is refused.
#include <cmath>
#include <cstdint>
#include <limits>
#include <steep/opencl.hpp>

#include "kernels.hpp"

// NOLINTBEGIN(bugprone-unused-raii): a temporary CL is a call.
namespace steep::test {
namespace {

constexpr const char* kNumbers = R"(
#define KEEP(T) __kernel void keep_##T(__global long* out, T number) { *out = (long)number; }
typedef ushort Count;
typedef enum { RED, GREEN, BLUE } Colour;
KEEP(char) KEEP(uchar) KEEP(short) KEEP(ushort) KEEP(int) KEEP(uint) KEEP(long) KEEP(ulong) KEEP(Count) KEEP(Colour)
__kernel void spelt_out(__global long* out, const unsigned short int number) { *out = number; }
)";

// A parser that is not the compiler would trip over the comment, the macro or the dead branch.
constexpr const char* kTypes = R"(
typedef float Real;
typedef const Real Input;
typedef __global Real* Output;
typedef float4 Quad;
typedef struct { float gain; int offset; } Affine;
struct Pair { int first, second; };
/* __kernel void commented(int a) {} */
#if 0
__kernel void aliases(int wrong) {}
#endif
#define PARAMETERS Output out, __global Input* in, Real gain
__kernel void aliases(PARAMETERS) { out[get_global_id(0)] = gain * in[get_global_id(0)]; }
__kernel void quads(__global Quad* a, float4 by) { a[get_global_id(0)] = a[get_global_id(0)].wzyx + by; }
__kernel void affine(__global float* a, Affine map) { a[get_global_id(0)] = map.gain * a[get_global_id(0)] + map.offset; }
__kernel void pairs(__global struct Pair* a) { a[get_global_id(0)].first += a[get_global_id(0)].second; }
__kernel void table(__global float* a, __constant float* entries) { a[get_global_id(0)] = entries[0]; }
__kernel void untyped(__global void* a) { ((__global uint*)a)[get_global_id(0)] ^= 0x80000000u; }
__kernel void flags(__global uchar* mask) { mask[get_global_id(0)] = 2 * get_global_id(0); }
__kernel void halves(__global float* out, __global const half* in) { out[0] = vload_half(0, in); }
__kernel void pinned(__global float* const restrict a) { a[get_global_id(0)] = 5; }
)";

struct Affine {
  float gain;
  std::int32_t offset;
};

class Argument : public OnJit {
 protected:
  Arrayf32 a = make({1.0f, 2.0f, 3.0f, 4.0f});
};

template <class T>
std::int64_t received(const std::string& kernel, T number) {
  Arrayi64 out = make<std::int64_t>({0});
  CL(kNumbers, KernelName(kernel), out, number);
  return out.read_scalar();
}

template <class T>
void expect_range(const std::string& type) {
  const std::int64_t least = std::numeric_limits<T>::min(), most = std::numeric_limits<T>::max();  // NOLINT(*-misuse)
  EXPECT_EQ(received("keep_" + type, least), least);
  EXPECT_EQ(received("keep_" + type, most), most);
  expect_error<ArgumentError>([&] { received("keep_" + type, least - 1); }, "'" + type + " number' cannot hold");
  expect_error<ArgumentError>([&] { received("keep_" + type, most + 1); }, "'" + type + " number' cannot hold");
}

TEST_F(Argument, IntegersConvertWhileTheyFit) {
  expect_range<std::int8_t>("char");
  expect_range<std::uint8_t>("uchar");
  expect_range<std::int16_t>("short");
  expect_range<std::uint16_t>("ushort");
  expect_range<std::int32_t>("int");
  expect_range<std::uint32_t>("uint");
  expect_range<std::uint16_t>("Count");
  EXPECT_EQ(received("spelt_out", 65535), 65535);
}

TEST_F(Argument, LongsTakeAll64Bits) {
  EXPECT_EQ(received("keep_long", INT64_MIN), INT64_MIN);
  EXPECT_EQ(received("keep_long", -1), -1);
  EXPECT_EQ(received("keep_ulong", UINT64_MAX), -1);
  expect_error<ArgumentError>([] { received("keep_long", UINT64_MAX); }, "cannot hold 18446744073709551615");
  expect_error<ArgumentError>([] { received("keep_ulong", -1); }, "cannot hold -1");
}

TEST_F(Argument, EveryKindOfHostNumberConverts) {
  enum class Colour { Red, Green, Blue };
  EXPECT_EQ(received("keep_int", 'A'), 65);
  EXPECT_EQ(received("keep_int", true), 1);
  EXPECT_EQ(received("keep_long", std::int16_t{-7}), -7);
  EXPECT_EQ(received("keep_char", std::size_t{100}), 100);
  EXPECT_EQ(received("keep_Colour", Colour::Blue), 2);
}

TEST_F(Argument, FloatingPointConvertsToAnIntegerOnlyIfItIsWhole) {
  EXPECT_EQ(received("keep_int", -3.0), -3);
  for (const double number : {2.5, 1e30, std::nan(""), HUGE_VAL})
    expect_error<ArgumentError>([&] { received("keep_int", number); }, "cannot hold");
}

TEST_F(Argument, IntegersAndDoublesConvertToFloat) {
  CL(kScale) << a << 2;
  CL(kScale) << a << 2.0;
  EXPECT_EQ(a.to_vector(), (Floats{4, 8, 12, 16}));
  expect_error<ArgumentError>([&] { CL(kScale) << a << 1e300; }, "'float factor' cannot hold");
  CL(kScale) << a << HUGE_VAL;
  EXPECT_EQ(a.to_vector(), Floats(4, HUGE_VALF));
}

TEST_F(Argument, LeftOutOfASecondCallIsNotRemembered) {
  CL(kScale) << a << 2;
  expect_error<ArgumentError>([&] { CL(kScale) << a; }, "'factor' is missing");
  expect_error<ArgumentError>([&] { CL(kScale) << a << 2 << 3; }, "takes 2 arguments, but was given 3");
  EXPECT_EQ(a.to_vector(), (Floats{2, 4, 6, 8}));
}

TEST_F(Argument, OfAnotherElementTypeIsRefused) {
  Arrayi32 integers = make({1, 2, 3, 4});
  Arrayf64 doubles = make({1.0, 2.0});
  Arrayu64 naturals = make<std::uint64_t>({1});
  expect_error<ArgumentError>([&] { CL(kScale) << integers << 2; }, "'__global float* a' points to float");
  expect_error<ArgumentError>([&] { CL(kScale) << doubles << 2; }, "an array of f64");
  expect_error<ArgumentError>([&] { CL(kNumbers, KernelName("keep_int"), naturals, 1); }, "points to long");
  expect_error<ArgumentError>([&] { CL(kMirror, a, 1, Locali32(4)); }, "'__local float* tile' points to float");
}

TEST_F(Argument, ForAnotherAddressSpaceIsRefused) {
  expect_error<ArgumentError>([&] { CL(kMirror, a, 1, a); }, "tile' takes a Local, but was given an array");
  expect_error<ArgumentError>([&] { CL(kMirror, a, 1, 4); }, "tile' takes a Local, but was given a number");
  expect_error<ArgumentError>([&] { CL(kScale, Localf32(4), 1); }, "a' takes an array, but was given a Local");
  expect_error<ArgumentError>([&] { CL(kScale, 0, 1); }, "a' takes an array, but was given a number");
  expect_error<ArgumentError>([&] { CL(kScale, a, a); }, "factor' takes a host number, but was given an array");
  EXPECT_EQ(stats().launches, 0);
}

TEST_F(Argument, ThatExceedsLocalMemoryIsRefused) {
  for (const std::size_t count : {std::size_t{0}, std::size_t{1} << 30, std::size_t{1} << 62})
    expect_error<ArgumentError>([&] { CL(kMirror, a, 1, Localf32(count)); }, "'__local float* tile'");
}

TEST_F(Argument, SeesThroughTypedefsAndMacros) {
  const Arrayf32 in = make({4.0f, 3.0f, 2.0f, 1.0f});
  CL(kTypes, KernelName("aliases"), a, in, 3);
  EXPECT_EQ(a.to_vector(), (Floats{12, 9, 6, 3}));
  Arrayi32 integers = make({1, 2, 3, 4});
  expect_error<ArgumentError>([&] { CL(kTypes, KernelName("aliases"), integers, in, 3); }, "out' points to float");
  expect_error<ArgumentError>([&] { CL(kTypes, KernelName("aliases"), a, integers, 3); }, "in' points to float");
  expect_error<ArgumentError>([&] { CL(kTypes, KernelName("aliases"), in, in, 3); }, "out' is writable");
}

TEST_F(Argument, MayBeAVectorByPointerOrByValue) {
  CL(kTypes, KernelName("quads"), a, cl_float4{{10, 20, 30, 40}});
  EXPECT_EQ(a.to_vector(), (Floats{14, 23, 32, 41}));
  expect_error<ArgumentError>([&] { CL(kTypes, KernelName("quads"), a, cl_float2{}); }, "by' takes 16 bytes");
  expect_error<ArgumentError>([&] { CL(kTypes, KernelName("quads"), a, 1.0f); }, "'float4 by'");
}

TEST_F(Argument, MayBeAStructOfTheRightSize) {
  CL(kTypes, KernelName("affine"), a, Affine{2, -1});
  EXPECT_EQ(a.to_vector(), (Floats{1, 3, 5, 7}));
  expect_error<ArgumentError>([&] { CL(kTypes, KernelName("affine"), a, cl_float4{}); }, "map' takes 8 bytes");
  expect_error<ArgumentError>([&] { CL(kTypes, KernelName("affine"), a, 1.0); }, "map' takes a struct of 8 bytes");
  expect_error<ArgumentError>([&] { CL(kScale, a, cl_short2{}); }, "factor' takes a host number");
}

TEST_F(Argument, ForAPointerToAStructOrVoidHasAnyElementType) {
  Arrayi32 pairs = make({1, 2, 3, 4});
  CL(kTypes, KernelName("pairs"), pairs);
  CL(kTypes, KernelName("untyped"), a);
  EXPECT_EQ(pairs.to_vector(), (Ints{3, 2, 7, 4}));
  EXPECT_EQ(a.to_vector(), (Floats{-1, -2, -3, -4}));
}

TEST_F(Argument, ForAPointerToHalfHoldsPackedBits) {
  CL(kTypes, KernelName("halves"), a, make({0x3E003E00U}), GlobalWork(1));
  EXPECT_EQ(a.to_vector(), (Floats{1.5, 2, 3, 4}));
}

TEST_F(Argument, ForConstantMemoryMayBeATemporaryThatFits) {
  CL(kTypes, KernelName("table"), a, make({9.0f}));
  EXPECT_EQ(a.to_vector(), Floats(4, 9));
  expect_error<ArgumentError>([&] { CL(kTypes, KernelName("table"), a, zeros_f32(std::size_t{1} << 40)); },
                              "entries' may take");
}

TEST_F(Argument, ForAConstPointerToWritableDataIsWritten) {
  const Arrayf32 before = a;
  CL(kTypes, KernelName("pinned"), a);
  EXPECT_EQ(a.to_vector(), Floats(4, 5));
  EXPECT_EQ(before.to_vector(), (Floats{1, 2, 3, 4}));
}

TEST_F(Argument, ThatIsAMaskIsTrueForAnyByteButZero) {
  Mask mask = Mask::zeros(3);
  CL(kTypes, KernelName("flags"), mask);
  EXPECT_EQ(sum(mask).read_scalar(), 2);
  EXPECT_EQ(mask.to_vector(), (std::vector{false, true, true}));
}

TEST_F(Argument, KernelNameIsNeededAmongSeveralKernels) {
  expect_error<ArgumentError>([&] { CL(kTypes) << a; }, "give a KernelName");
  expect_error<ArgumentError>([&] { CL(kTypes) << KernelName("commented") << a; }, "affine, aliases, flags");
  EXPECT_LE(stats().kernels_built, 1);
}

}  // namespace
}  // namespace steep::test
// NOLINTEND(bugprone-unused-raii)
