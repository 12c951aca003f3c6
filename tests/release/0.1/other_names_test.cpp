// Uses each name of <steep/opencl.hpp> and of Chai's headers.
#include <chai/chai.h>
#include <gmock/gmock.h>

#include <chai/ParseArgs.hpp>
#include <sstream>
#include <steep/opencl.hpp>
#include <string>
#include <vector>

namespace {

using testing::ElementsAre;

TEST(OpenCLNames, BuffersAreBorrowedAndAdopted) {
  namespace opencl = steep::opencl;
  cl_command_queue queue = clCreateCommandQueue(opencl::context(), opencl::device(), 0, nullptr);
  opencl::init(queue);
  opencl::init(queue, steep::Options());
  EXPECT_EQ(opencl::queue(), queue);

  std::vector<float> values{1, 2};
  cl_mem buffer = clCreateBuffer(opencl::context(), CL_MEM_COPY_HOST_PTR, 8, values.data(), nullptr);
  const steep::Arrayf32 adopted = opencl::adopt<float>(buffer, 2);
  steep::Arrayf32 target = steep::make({5.0F, 6.0F});
  {
    const opencl::Borrowed from = opencl::borrow(adopted), to = opencl::borrow_to_write(target);
    EXPECT_EQ(clEnqueueCopyBuffer(queue, from.get(), to.get(), 4, 0, 4, 0, nullptr, nullptr), CL_SUCCESS);
  }
  EXPECT_THAT(target.to_vector(), ElementsAre(2, 6));
  clReleaseMemObject(buffer);
  clReleaseCommandQueue(queue);
}

TEST(ChaiNames, ItsOwnFormsOfStartingMakingAndMultiplyingWork) {
  EXPECT_TRUE(chai::ParseArgs(0, nullptr).noInterpret().initVM());
  std::istringstream device_file;
  chai::init(device_file);
  chai::init(std::string("devices.txt"));

  EXPECT_EQ(chai::make1(std::vector{1.0F, 2.0F}).shape(), chai::Shape(1, 1, 1, 2));
  const chai::Arrayf32 a = chai::make({1.0F, 2.0F});
  EXPECT_THAT(chai::matmul(a, a).to_vector(), ElementsAre(1, 2, 2, 4));
  EXPECT_THAT(chai::matmul(a, a, a, 2, -1).to_vector(), ElementsAre(1, 2, 3, 6));

  chai::RNGf32 reals;
  chai::RNGi32 integers;
  const chai::Shape batch(2, 3, 1, 4);
  EXPECT_EQ(chai::rng_uniform_make(integers, 2, 3, 4).shape(), batch);
  EXPECT_EQ(chai::rng_uniform_make(reals, 2, 3, 4, 0.0, 1.0).shape(), batch);
  EXPECT_EQ(chai::rng_normal_make(reals, 2, 3, 4).shape(), batch);
}

TEST(ChaiNames, AProgramIsCalledWithCommas) {
  const std::vector<std::string> lines{"__kernel void scale(__global float* a, float k) {",
                                       "a[get_global_id(0)] *= k;}"};
  const chai::ProgramCL from_lines(lines), from_text(lines[0] + lines[1]);
  chai::Arrayf32 a = chai::make({1.0F, 2.0F});
  (from_lines, "scale", a, 3.0F)(2, 1);
  (from_text, "scale", a, 5.0F)(2, 1, 1, 1);
  EXPECT_THAT(a.to_vector(), ElementsAre(15, 30));
}

}  // namespace
