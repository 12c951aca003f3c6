// Work-groups that wait for each other must finish, and be right, whoever else has the device.
#include <steep/opencl.hpp>
#include <thread>

#include "loops.hpp"
#include "tests/support/engines.hpp"
#include "tests/support/process.hpp"
#include "tests/support/ways.hpp"

namespace steep::test {
namespace {

Arrayf32 work() { return concat({reshape(wave(700, 40), 700 * 88), power_iteration(5000)}, Axis::X); }

// More groups than any device runs at once.
const LoopSettings kCrowded{.way = LoopWay::InOneLaunch, .groups = 4000, .patience = 2000};

class BusyDevice : public OnJit {
 protected:
  void expect_right_results() const {
    for (int run = 0; run < 20; ++run) ASSERT_EQ(bits_on(Engine::Jit, work), expected_);
  }

 private:
  std::vector<std::uint64_t> expected_ = bits_on(Engine::Interpreter, work);
  UseLoopSettings settings_{kCrowded};
};

TEST_F(BusyDevice, HasTooFewUnitsForAllGroups) { expect_right_results(); }

TEST_F(BusyDevice, ServesAnotherThread) {
  const std::jthread other([&] { expect_right_results(); });
  expect_right_results();
}

const Scenario kSameWork("ways: the same work", [] {
  const UseLoopSettings settings(kCrowded);
  for (int run = 0; run < 20; ++run) expect_same_bits(work);
});

TEST_F(BusyDevice, ServesAnotherProcess) {
  const Process first(kSameWork, {}), second(kSameWork, {});
  for (const Process* process : {&first, &second}) {
    const Outcome outcome = process->wait();
    EXPECT_TRUE(outcome.succeeded) << outcome.output;
  }
}

TEST_F(BusyDevice, ServesAnotherQueue) {
  const char* source = R"(__kernel void busy(__global uint* out) {
    uint x = get_global_id(0);
    for (int k = 0; k < 100000; ++k) x = x * x + k;
    out[get_global_id(0)] = x;
  })";
  cl_device_id device = nullptr;
  ASSERT_EQ(clGetCommandQueueInfo(opencl::queue(), CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr),
            CL_SUCCESS);
  const std::size_t items = 256;
  cl_command_queue queue = clCreateCommandQueue(opencl::context(), device, 0, nullptr);
  cl_mem out = clCreateBuffer(opencl::context(), CL_MEM_WRITE_ONLY, items * sizeof(cl_uint), nullptr, nullptr);
  cl_program program = clCreateProgramWithSource(opencl::context(), 1, &source, nullptr, nullptr);
  ASSERT_EQ(clBuildProgram(program, 1, &device, "", nullptr, nullptr), CL_SUCCESS);
  cl_kernel kernel = clCreateKernel(program, "busy", nullptr);
  ASSERT_EQ(clSetKernelArg(kernel, 0, sizeof(cl_mem), &out), CL_SUCCESS);
  {
    const std::jthread other([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        EXPECT_EQ(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr), CL_SUCCESS);
        clFinish(queue);
      }
    });
    expect_right_results();
  }
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseMemObject(out);
  clReleaseCommandQueue(queue);
}

}  // namespace
}  // namespace steep::test
