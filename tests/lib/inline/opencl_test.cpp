// <steep/opencl.hpp>: sharing the device and buffers with an application's own OpenCL code.
#include <sys/mman.h>
#include <unistd.h>

#include <numeric>
#include <steep/opencl.hpp>

#include "kernels.hpp"

#ifdef STEEP_HAVE_CLBLAST
#include <clblast_c.h>
#endif

namespace steep::test {
namespace {

class OpenCL : public OnJit {
 protected:
  Arrayf32 a = make({1.0f, 2.0f, 3.0f});
  const Floats original{1, 2, 3}, doubled{2, 4, 6};
};

Floats read(cl_mem buffer, std::size_t count) {
  Floats values(count);
  EXPECT_EQ(clEnqueueReadBuffer(opencl::queue(), buffer, CL_TRUE, 0, count * sizeof(float), values.data(), 0, nullptr,
                                nullptr),
            CL_SUCCESS);
  return values;
}

void set_first(cl_mem buffer, float value) {
  EXPECT_EQ(clEnqueueFillBuffer(opencl::queue(), buffer, &value, sizeof value, 0, sizeof value, 0, nullptr, nullptr),
            CL_SUCCESS);
}

cl_mem new_buffer(cl_context context, Floats values) {
  return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float), values.data(), nullptr);
}

cl_context new_context() {
  cl_device_id device = opencl::device();
  return clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
}

template <class Handle>
Handle of_queue(cl_command_queue_info what) {
  Handle handle = nullptr;
  EXPECT_EQ(clGetCommandQueueInfo(opencl::queue(), what, sizeof(void*), &handle, nullptr), CL_SUCCESS);
  return handle;
}

TEST_F(OpenCL, TheQueueBelongsToTheContextAndTheDevice) {
  EXPECT_EQ(of_queue<cl_context>(CL_QUEUE_CONTEXT), opencl::context());
  EXPECT_EQ(of_queue<cl_device_id>(CL_QUEUE_DEVICE), opencl::device());
}

TEST_F(OpenCL, BorrowingEvaluatesOnTheDeviceWhateverTheEngine) {
  const UseEngine engine(Engine::Interpreter);
  const opencl::Borrowed buffer = opencl::borrow(a * 2);
  EXPECT_EQ(read(buffer.get(), 3), doubled);
  EXPECT_EQ(stats().interpreted_traces, 0);
}

TEST_F(OpenCL, ABorrowedBufferKeepsItsValueWhenTheVariableChanges) {
  const opencl::Borrowed buffer = opencl::borrow(a);
  CL(kScale) << a << 2;
  a = Arrayf32();
  EXPECT_EQ(read(buffer.get(), 3), original);
}

TEST_F(OpenCL, BorrowingToReadLeavesTheHostCopyValid) {
  EXPECT_EQ(read(opencl::borrow(a).get(), 3), original);
  EXPECT_EQ(a.to_vector(), original);
  EXPECT_EQ(stats().downloads, 0);
}

TEST_F(OpenCL, BorrowingToWriteChangesOnlyTheVariable) {
  const Arrayf32 copy = a, pending = a * 2;
  set_first(opencl::borrow_to_write(a).get(), 9);
  EXPECT_EQ(a.to_vector(), (Floats{9, 2, 3}));
  EXPECT_EQ(copy.to_vector(), original);
  EXPECT_EQ(pending.to_vector(), doubled);
}

TEST_F(OpenCL, BorrowingToWriteCopiesNothingForASoleOwner) {
  cl_mem before = opencl::borrow(a).get();
  for (const float value : {8.0f, 9.0f}) {
    const opencl::Borrowed buffer = opencl::borrow_to_write(a);
    EXPECT_EQ(buffer.get(), before);
    set_first(buffer.get(), value);
    EXPECT_EQ(a.to_vector(), (Floats{value, 2, 3}));
  }
}

TEST_F(OpenCL, AnEmptyArrayHasNoBuffer) {
  Arrayf32 empty;
  EXPECT_EQ(opencl::borrow(empty).get(), nullptr);
  EXPECT_EQ(opencl::borrow_to_write(empty).get(), nullptr);
  EXPECT_EQ(opencl::adopt<float>(nullptr, 0).size(), 0);
}

TEST_F(OpenCL, BorrowingAnArrayWithAnIndexErrorThrows) {
  expect_error<IndexError>([&] { opencl::borrow(gather(a, make({0, 1, 7}))); }, "the index 7");
}

TEST_F(OpenCL, AnAdoptedBufferIsRetainedAndNotCopied) {
  cl_mem buffer = new_buffer(opencl::context(), {1, 2, 3, 99});
  const Arrayf32 adopted = opencl::adopt<float>(buffer, {1, 3});
  EXPECT_EQ(opencl::borrow(adopted).get(), buffer);
  clReleaseMemObject(buffer);
  EXPECT_EQ(adopted.shape(), Shape(1, 3));
  EXPECT_EQ((adopted * 2).to_vector(), doubled);
  EXPECT_EQ(adopted.to_vector(), original);
  EXPECT_EQ(stats().uploads, 0);
}

TEST_F(OpenCL, AnAdoptedBufferIsNeverWrittenOrReused) {
  cl_mem buffer = new_buffer(opencl::context(), original);
  Arrayf32 by_kernel = opencl::adopt<float>(buffer, 3), by_operator = opencl::adopt<float>(buffer, 3);
  CL(kScale) << by_kernel << 2;
  by_operator *= 2;
  EXPECT_EQ(by_kernel.to_vector(), doubled);
  EXPECT_EQ(by_operator.to_vector(), doubled);
  eval(by_kernel * 2);
  EXPECT_EQ(read(buffer, 3), original);
  clReleaseMemObject(buffer);
}

TEST_F(OpenCL, AGatherReadsNothingPastAnAdoptedBuffer) {
  const auto page = static_cast<std::size_t>(getpagesize()), count = page / sizeof(float);
  // Never unmapped, as the driver frees a buffer when it likes.
  auto* const memory =
      static_cast<float*>(mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(memory + count, page, PROT_NONE), 0);
  std::iota(memory, memory + count, 0.0f);
  cl_mem buffer = clCreateBuffer(opencl::context(), CL_MEM_USE_HOST_PTR, page, memory, nullptr);
  Floats at(32, memory[count - 1]);
  at[0] -= 1;
  EXPECT_EQ(opencl::adopt<float>(buffer, count)[make(at)].to_vector(), at);
  clReleaseMemObject(buffer);
}

TEST_F(OpenCL, AdoptingRefusesAnUnfitBuffer) {
  cl_context other = new_context();
  cl_mem small = new_buffer(opencl::context(), original), foreign = new_buffer(other, original);
  expect_error<ArgumentError>([&] { return opencl::adopt<float>(small, 4); }, "needs 16 bytes, but the buffer has 12");
  expect_error<ArgumentError>([&] { return opencl::adopt<float>(foreign, 3); }, "another context");
  expect_error<ArgumentError>([&] { return opencl::adopt<float>(nullptr, 3); }, "null");
  clReleaseMemObject(small);
  clReleaseMemObject(foreign);
  clReleaseContext(other);
}

TEST_F(OpenCL, StartsOnTheApplicationsQueueAndBringsArraysAlong) {
  CL(kScale) << a << 2;
  cl_context context = new_context();
  cl_command_queue queue = clCreateCommandQueue(context, opencl::device(), 0, nullptr);
  cl_mem buffer = new_buffer(context, original);
  opencl::init(queue);
  EXPECT_EQ(opencl::context(), context);
  EXPECT_EQ(opencl::queue(), queue);
  const Arrayf32 adopted = opencl::adopt<float>(buffer, 3);
  clReleaseMemObject(buffer);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);

  CL(kScale) << a << 2;
  EXPECT_EQ((a + adopted).to_vector(), (Floats{5, 10, 15}));
}

TEST_F(OpenCL, StartingRefusesAnUnfitQueue) {
  cl_command_queue before = opencl::queue();
  expect_error<ArgumentError>([] { opencl::init(nullptr); }, "null");
  // Some devices have no such queues.
  if (cl_command_queue unordered =
          clCreateCommandQueue(opencl::context(), opencl::device(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr)) {
    expect_error<ArgumentError>([&] { opencl::init(unordered); }, "in order");
    clReleaseCommandQueue(unordered);
  }
  EXPECT_EQ(opencl::queue(), before);
}

#ifdef STEEP_HAVE_CLBLAST
TEST_F(OpenCL, CLBlastWorksOnBorrowedBuffers) {
  Arrayf32 y = make({10.0f, 20.0f, 30.0f});
  const Arrayf32 before = y;
  cl_command_queue queue = opencl::queue();
  ASSERT_EQ(
      CLBlastSaxpy(3, 0.5f, opencl::borrow(a * 2).get(), 0, 1, opencl::borrow_to_write(y).get(), 0, 1, &queue, nullptr),
      CLBlastSuccess);
  EXPECT_EQ((y * 2).to_vector(), (Floats{22, 44, 66}));
  EXPECT_EQ(before.to_vector(), (Floats{10, 20, 30}));
  EXPECT_EQ(stats().downloads, 1);
  CLBlastClearCache();
}
#endif

}  // namespace
}  // namespace steep::test
