// Global and local work sizes: their defaults, their dimensions and their checks.
#include <steep/opencl.hpp>

#include "kernels.hpp"

// NOLINTBEGIN(bugprone-unused-raii): a temporary CL is a call.
namespace steep::test {
namespace {

using WorkSize = OnJit;

constexpr const char* kSizeKernels = R"(
typedef struct { float x, y, z; } Point;
__kernel void scalars(__global float* a) { a[get_global_id(0)] = get_global_size(0); }
__kernel void vectors(__global float4* a) { a[get_global_id(0)] = get_global_size(0); }
__kernel void points(__global Point* a) { a[get_global_id(0)].x = get_global_size(0); }
__kernel void second(int unused, __global const float* first, __global float* a) { a[0] = get_global_size(0); }
__kernel void groups(__global float* a) { a[get_global_id(0)] = get_local_size(0); }
__kernel __attribute__((reqd_work_group_size(4, 1, 1))) void fixed(__global float* a) {
  a[get_global_id(0)] = get_local_size(0);
}
__kernel void bare(int unused) {}
__kernel void places(__global int* a) {
  const size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  a[(z * get_global_size(1) + y) * get_global_size(0) + x] = 100 * z + 10 * y + x;
})";

template <class... Args>
Floats after(const char* kernel, std::size_t size, const Args&... args) {
  Arrayf32 a = make(Floats(size));
  CL(kSizeKernels, KernelName(kernel), a, args...);
  return a.to_vector();
}

std::size_t largest_group() {
  std::size_t size = 0;
  EXPECT_EQ(clGetDeviceInfo(opencl::device(), CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof size, &size, nullptr), CL_SUCCESS);
  return size;
}

TEST_F(WorkSize, DefaultsToTheArraysBytesOverThePointeesSize) {
  EXPECT_EQ(after("scalars", 12), Floats(12, 12));
  EXPECT_EQ(after("vectors", 12), Floats(12, 3));
  EXPECT_EQ(after("points", 6), (Floats{2, 0, 0, 2, 0, 0}));
}

TEST_F(WorkSize, DefaultCoversOddSizes) {
  for (const std::size_t size : {1U, 255U, 257U, 4097U})
    EXPECT_EQ(after("scalars", size), Floats(size, static_cast<float>(size)));
}

TEST_F(WorkSize, DefaultComesFromTheFirstArray) {
  Arrayf32 out = make(Floats(5));
  CL(kSizeKernels, KernelName("second"), 0, make(Floats(1)), out);
  EXPECT_EQ(out.to_vector(), (Floats{1, 0, 0, 0, 0}));
}

TEST_F(WorkSize, DefaultThrowsOnARemainder) {
  expect_error<ArgumentError>([] { after("vectors", 10); }, "'__global float4* a'");
  expect_error<ArgumentError>([] { after("points", 7); }, "'__global Point* a'");
  EXPECT_EQ(after("vectors", 6, GlobalWork(1)), (Floats{1, 1, 1, 1, 0, 0}));
}

TEST_F(WorkSize, IsNeededWithoutAnArray) {
  expect_error<ArgumentError>([] { CL(kSizeKernels, KernelName("bare"), 1); }, "Give a GlobalWork");
  CL(kSizeKernels, KernelName("bare"), 1, GlobalWork(1));
  EXPECT_EQ(stats().launches, 1);
}

TEST_F(WorkSize, OfZeroLaunchesNothing) {
  EXPECT_EQ(after("scalars", 0), Floats());
  EXPECT_EQ(after("scalars", 2, GlobalWork(0)), Floats(2));
  EXPECT_EQ(stats().launches, 0);
}

TEST_F(WorkSize, HasUpToThreeDimensions) {
  Arrayi32 plane = make(Shape(3, 2), Ints(6)), box = make(Shape(2, 2, 3), Ints(12));
  CL(kSizeKernels, KernelName("places"), plane, GlobalWork(3, 2));
  CL(kSizeKernels, KernelName("places"), box, GlobalWork(2, 2, 3), LocalWork(1, 2, 3));
  EXPECT_EQ(plane.to_vector(), (Ints{0, 1, 2, 10, 11, 12}));
  EXPECT_EQ(box.to_vector(), (Ints{0, 1, 10, 11, 100, 101, 110, 111, 200, 201, 210, 211}));
  EXPECT_EQ(box.shape(), Shape(2, 2, 3));
}

TEST_F(WorkSize, OfAGroupReachesTheKernel) { EXPECT_EQ(after("groups", 12, LocalWork(3)), Floats(12, 3)); }

TEST_F(WorkSize, OfAGroupMayBeTheDevicesLargest) {
  const std::size_t size = largest_group();
  EXPECT_EQ(after("groups", size, LocalWork(size)), Floats(size, static_cast<float>(size)));
}

TEST_F(WorkSize, FollowsWhatTheKernelRequires) {
  EXPECT_EQ(after("fixed", 16), Floats(16, 4));
  expect_error<ArgumentError>([] { after("fixed", 16, LocalWork(8)); }, "(4, 1, 1) that the kernel requires");
  expect_error<ArgumentError>([] { after("fixed", 6); }, "does not divide");
}

TEST_F(WorkSize, ThatCannotRunThrowsBeforeAnyLaunch) {
  const std::size_t most = largest_group(), huge = std::size_t{1} << 40;
  expect_error<ArgumentError>([] { after("groups", 10, LocalWork(3)); }, "LocalWork(3, 1, 1)");
  expect_error<ArgumentError>([] { after("groups", 10, LocalWork(0)); }, "LocalWork(0, 1, 1)");
  expect_error<ArgumentError>([] { after("groups", 10, LocalWork(2, 2)); }, "does not divide");
  expect_error<ArgumentError>([&] { after("groups", 2 * most, LocalWork(2 * most)); }, "the group is");
  expect_error<ArgumentError>([&] { after("groups", most, GlobalWork(most, 2), LocalWork(most, 2)); }, "the group is");
  expect_error<ArgumentError>([&] { after("groups", 1, GlobalWork(huge, huge)); }, "too many work items");
  EXPECT_EQ(stats().launches, 0);
}

}  // namespace
}  // namespace steep::test
// NOLINTEND(bugprone-unused-raii)
