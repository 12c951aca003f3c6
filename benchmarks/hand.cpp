// Builds the hand-written kernels, and moves their data.
#include "hand.hpp"

#include <steep/opencl.hpp>

namespace bench {
namespace {

constexpr const char* kGpuSource =
#include "hand_gpu.inc"
    ;
constexpr const char* kCpuSource =
#include "hand_cpu.inc"
    ;

}  // namespace

Hand::Hand(bool gpu) : context(steep::opencl::context(), true), queue(steep::opencl::queue(), true), gpu_(gpu) {}

cl::Program Hand::build(const char* source) const {
  cl::Program built(context, source);
  built.build("-w -cl-fp32-correctly-rounded-divide-sqrt");
  return built;
}

const cl::Program& Hand::program() {
  if (program_() == nullptr) program_ = build(gpu_ ? kGpuSource : kCpuSource);
  return program_;
}

cl::Buffer Hand::buffer(const std::vector<float>& values) const {
  cl::Buffer buffer(context, CL_MEM_READ_WRITE, values.size() * sizeof(float));
  queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, values.size() * sizeof(float), values.data());
  return buffer;
}

Contender Hand::filling(const std::function<void()>& launch, const cl::Buffer& out, std::size_t count) const {
  const auto run = [=, this] {
    launch();
    queue.finish();
  };
  return {"hand-written", run, [=, this] { return read(out, count); }};
}

}  // namespace bench
