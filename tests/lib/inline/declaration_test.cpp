// Parameters whose types have no plain name or no size, and pointers to vectors of three.
#include <algorithm>
#include <cstdint>
#include <string>

#include "kernels.hpp"

// NOLINTBEGIN(bugprone-unused-raii): a temporary CL is a call.
namespace steep::test {
namespace {

constexpr const char* kArrays = R"(
#define I get_global_id(0)
typedef float Row[2];
typedef struct { float x, y; } Point;
kernel void rows(global float (*rows)[2]) { rows[I][0] += rows[I][1]; }
kernel void decayed(global float rows[][2]) { rows[I][0] += rows[I][1]; }
kernel void named(global Row* rows) { rows[I][0] += rows[I][1]; }
kernel void nested(global float (*rows)[1][2]) { rows[I][0][0] += rows[I][0][1]; }
kernel void points(global Point (*rows)[1]) { rows[I][0].x += rows[I][0].y; }
kernel void typed(global __typeof__((float2)0)* rows) { rows[I].x += rows[I].y; }
kernel void dressed(global float2 ((*restrict (rows))) __attribute__((unused))) { rows[I].x += rows[I].y; }
kernel void unbounded(global float (*all)[]) { (*all)[I] *= 2; }
kernel void spaces(global float* a, global const float (*g)[2], constant float (*c)[2], local float (*l)[2]) {
  l[0][1] = g[1][0] + c[0][1];
  a[0] = l[0][1];
})";

constexpr const char* kSizeless = R"(
#define I get_global_id(0)
struct Opaque;
typedef union Secret Hidden;
typedef void Nothing;
typedef image2d_t Picture;
typedef float Real;
kernel void opaque(global struct Opaque* a, Real by) { ((global float*)a)[I] *= by; }
kernel void hidden(global Hidden* a, Real by) { ((global float*)a)[I] *= by; }
kernel void nothing(global Nothing* a, Real by) { ((global float*)a)[I] *= by; }
kernel void picture(Picture a) {}
)";

constexpr const char* kInPlace = R"(
#define I get_global_id(0)
kernel void unnamed(global struct { float x, y; }* a) { a[I].x += a[I].y; }
kernel void tagged(global struct Tag { float x, y; }* a) { a[I].x += a[I].y; }
kernel void values(global float* a, struct { float x, y; } by, enum { ZERO, ONE } more) { a[I] += by.y + more; }
)";

class Declaration : public OnJit {
 protected:
  Arrayf32 a = make({1.0f, 2.0f, 3.0f, 4.0f});
};

TEST_F(Declaration, OfAPointerToPairsRunsOnceForEachPairHoweverItIsSpelt) {
  for (const char* kernel : {"rows", "decayed", "named", "nested", "points", "typed", "dressed"}) {
    Arrayf32 pairs = a;
    CL(kArrays, KernelName(kernel), pairs);
    EXPECT_EQ(pairs.to_vector(), (Floats{3, 2, 7, 4})) << kernel;
    expect_error<ArgumentError>([&] { CL(kArrays, KernelName(kernel), pairs, LocalWork(3)); }, "GlobalWork(2, 1, 1)");
  }
}

TEST_F(Declaration, OfAPointerToArraysWorksInEachAddressSpaceAndWithNoExtent) {
  CL(kArrays, KernelName("spaces"), a, make({0.0f, 0.0f, 30.0f, 0.0f}), make({0.0f, 5.0f}), Localf32(2), GlobalWork(1));
  CL(kArrays, KernelName("unbounded"), a);
  EXPECT_EQ(a.to_vector(), (Floats{70, 4, 6, 8}));
}

TEST_F(Declaration, OfAPointerToArraysChecksTheElementType) {
  Arrayi32 integers = make({1, 2});
  expect_error<ArgumentError>([&] { CL(kArrays, KernelName("rows"), integers); }, "(*rows)[2]' points to float");
}

TEST_F(Declaration, OfAPointerToATypeWithNoSizeIsLikeAPointerToVoid) {
  for (const char* kernel : {"opaque", "hidden", "nothing"}) CL(kSizeless, KernelName(kernel), a, 2);
  EXPECT_EQ(a.to_vector(), (Floats{8, 16, 24, 32}));
  expect_error<ArgumentError>([&] { CL(kSizeless, KernelName("picture"), a); }, "is an image");
}

TEST_F(Declaration, ThatDefinesItsOwnTypeRunsButGivesNoGlobalSize) {
  for (const char* kernel : {"unnamed", "tagged"}) {
    CL(kInPlace, KernelName(kernel), a, GlobalWork(2));
    expect_error<ArgumentError>([&] { CL(kInPlace, KernelName(kernel), a); }, "size is unknown. Give a GlobalWork");
  }
  EXPECT_EQ(a.to_vector(), (Floats{5, 2, 11, 4}));
  const struct {
    float x, y;
  } by{0, 10};
  CL(kInPlace, KernelName("values"), a, by, 1);
  EXPECT_EQ(a.to_vector(), (Floats{16, 13, 22, 15}));
}

// A warning is given once in a process, so each test has kernels of its own.
constexpr const char* kTriples = R"(
typedef float3 Position;
#define KERNEL(name, T) kernel void name(T a) {}
KERNEL(floats, global const float3*) KERNEL(ints, constant int3*) KERNEL(longs, global const ulong3*)
KERNEL(bytes, global const uchar3*) KERNEL(named, global const Position*) KERNEL(flat, global const float3*)
KERNEL(tile, local float3*) KERNEL(padded, global const float3*) KERNEL(scalars, global const float*)
)";

/// What two equal calls write to standard error.
template <class Given>
std::string warnings_of(const std::string& kernel, const Given& argument) {
  testing::internal::CaptureStderr();
  for (int pass = 0; pass < 2; ++pass) CL(kTriples, KernelName(kernel), argument, GlobalWork(1));
  return testing::internal::GetCapturedStderr();
}

TEST_F(Declaration, OfVectorsOfThreeWarnsOnceOfPackedData) {
  const Shape packed(3, 4);
  for (const std::string& text :
       {warnings_of("floats", Arrayf32::full(packed, {})), warnings_of("ints", Arrayi32::full(packed, {})),
        warnings_of("longs", Arrayu64::full(packed, {})), warnings_of("bytes", Mask::full(packed, {})),
        warnings_of("named", Arrayf32::full(packed, {})), warnings_of("flat", zeros_f32(9)),
        warnings_of("tile", Localf32(6))}) {
    EXPECT_THAT(text, testing::StartsWith("steep warning: kernel "));
    EXPECT_THAT(text, testing::HasSubstr(" a' steps by 4 elements for each "));
    EXPECT_EQ(std::ranges::count(text, '\n'), 1) << text;
  }
}

TEST_F(Declaration, OfVectorsOfThreeTakesPaddedDataQuietly) {
  for (const Shape& shape : {Shape(4, 3), Shape(12), Shape(12, 3), Shape(1, 12), Shape(3, 0)})
    EXPECT_EQ(warnings_of("padded", Arrayf32::full(shape, {})), "");
  EXPECT_EQ(warnings_of("scalars", zeros_f32(3, 4)), "");
}

}  // namespace
}  // namespace steep::test
// NOLINTEND(bugprone-unused-raii)
