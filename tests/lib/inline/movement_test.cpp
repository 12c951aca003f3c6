// Data moves only when the other side needs it.
#include <algorithm>
#include <steep/opencl.hpp>

#include "kernels.hpp"
#include "lib/runtime/storage.hpp"
#include "lib/trace/node.hpp"

namespace steep::test {
namespace {

using Movement = OnJit;

detail::Storage& storage_of(const Arrayf32& array) { return *array.handle().node().storage; }

TEST_F(Movement, AChainOfCopiesUploadsOnceAndDownloadsOnce) {
  const UseEngine engine(Engine::Auto);
  const Floats data = ramp(1000);
  Arrayf32 v1 = make(data), v2 = zeros_f32(1000), v3 = zeros_f32(1000);
  CL(kCopy) << v2 << v1;
  CL(kCopy) << v3 << v2;
  EXPECT_EQ(v1.to_vector(), data);
  EXPECT_EQ(v3.to_vector(), data);
  EXPECT_EQ(stats().uploads, 1);
  EXPECT_EQ(stats().downloads, 1);
  EXPECT_EQ(stats().bytes_uploaded, 4000);
  EXPECT_EQ(stats().bytes_downloaded, 4000);
  EXPECT_FALSE(storage_of(v2).is_on_host());
}

TEST_F(Movement, ALoopOfKernelsAndReadsUploadsItsInputOnce) {
  Arrayf32 in = make(ramp(8)), out = zeros_f32(8);
  for (int pass = 0; pass < 5; ++pass) {
    CL(kCopy) << out << in;
    CL(kScale) << out << pass;
    EXPECT_EQ(in.to_vector(), ramp(8));
  }
  EXPECT_EQ(stats().downloads, 0);
  EXPECT_EQ(out.to_vector()[7], 28);
  EXPECT_EQ(out.to_vector()[1], 4);
  EXPECT_EQ(stats().uploads, 1);
  EXPECT_EQ(stats().downloads, 1);
}

TEST_F(Movement, AConstantParameterLeavesTheHostCopyValid) {
  Arrayf32 table = make({7.0f}), out = zeros_f32(8);
  CL("__kernel void fill(__global float* a, __constant float* t) { a[get_global_id(0)] = *t; }") << out << table;
  EXPECT_EQ(table.read_scalar(), 7);
  EXPECT_EQ(stats().downloads, 0);
  EXPECT_EQ(out.to_vector(), Floats(8, 7));
}

TEST_F(Movement, ARefusedCallMovesNothing) {
  Arrayf32 a = make(ramp(8));
  EXPECT_THROW(CL(kScale) << a << 2 << LocalWork(3), ArgumentError);
  EXPECT_EQ(stats().uploads, 0);
}

TEST_F(Movement, ALargeOddArraySurvivesTheRoundTrip) {
  // Large enough for a GPU's staging, and not a multiple of its slices.
  Floats data = ramp((std::size_t{10} << 20) + 13);
  Arrayf32 a = make(data);
  CL(kScale) << a << -1;
  for (float& value : data) value = -value;
  EXPECT_TRUE(a.to_vector() == data);
}

void expect_no_second_copy() {
  for (Arrayf32 a : {make(ramp(1000)), make1(1000, ramp(1000).data())}) {
    CL(kScale) << a << 2;
    EXPECT_EQ(a.to_vector()[999], 1998);
    void* device_memory = nullptr;
    ASSERT_EQ(clGetMemObjectInfo(opencl::borrow(a).get(), CL_MEM_HOST_PTR, sizeof(void*), &device_memory, nullptr),
              CL_SUCCESS);
    EXPECT_EQ(device_memory, storage_of(a).on_host().get());
  }
  Arrayf32 a = make1(1000, ramp(1000).data());
  const void* const before = storage_of(a).on_host().get();
  CL(kScale) << a << 2;
  EXPECT_EQ(storage_of(a).on_host().get(), before);
}

// The upload and download benchmarks time the staging.
TEST_F(Movement, ALargeArrayGoesUpAndComesBackWholeAndOnACpuIsNotCopied) {
  Floats data((std::size_t{40} << 20) / sizeof(float) + 3);
  for (std::size_t k = 0; k < data.size(); ++k) data[k] = static_cast<float>(k);
  EXPECT_TRUE((+make(data)).to_vector() == data);
  EXPECT_EQ(stats().bytes_uploaded, data.size() * sizeof(float));
  EXPECT_EQ(stats().bytes_downloaded, data.size() * sizeof(float));
  if (!current_device().value_or(DeviceInfo{}).gpu) expect_no_second_copy();
}

}  // namespace
}  // namespace steep::test
