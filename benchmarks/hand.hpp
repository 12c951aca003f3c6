// Hand-written OpenCL, through the plain API, on the device and queue that Steep uses.
#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <functional>
#include <memory>
#include <steep/steep.hpp>
#include <string>
#include <vector>

#include "checks/inputs.hpp"
#include "harness.hpp"

namespace bench {

class Hand {
 public:
  explicit Hand(bool gpu);

  /// Builds kernels that round as strictly as Steep.
  cl::Program build(const char* source) const;

  cl::Buffer buffer(const std::vector<float>& values) const;
  cl::Buffer buffer(std::size_t floats) const { return buffer(std::vector<float>(floats)); }
  /// A buffer's first `count` elements.
  template <class T = float>
  std::vector<T> read(const cl::Buffer& buffer, std::size_t count) const {
    std::vector<T> host(count);
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, count * sizeof(T), host.data());
    return host;
  }

  /// A function that queues a kernel. Its arguments are set once.
  template <class... Arguments>
  std::function<void()> launcher(const char* name, std::size_t global, std::size_t local,
                                 const Arguments&... arguments) {
    cl::Kernel kernel(program(), name);
    cl_uint index = 0;
    (kernel.setArg(index++, arguments), ...);
    return [=, this, kept = std::tuple(arguments...)] {
      queue.enqueueNDRangeKernel(kernel, cl::NullRange, global, local);
    };
  }

  /// A contender that runs a kernel and waits. Its result is `out`.
  Contender filling(const std::function<void()>& launch, const cl::Buffer& out, std::size_t count) const;

  /// How many elements a work item of the maps takes.
  std::size_t lanes() const { return gpu_ ? 4 : 16; }

  cl::Context context;
  cl::CommandQueue queue;

 private:
  const cl::Program& program();

  bool gpu_;
  cl::Program program_;
};

/// A copy of host data that is on the device and nowhere else.
template <class T>
steep::Array<T> on_device(steep::Shape shape, const std::vector<T>& values) {
  const steep::UseEngine jit(steep::Engine::Jit);
  steep::Array<T> array = +steep::make(shape, values);
  steep::eval(array);
  return array;
}

/// A contender that evaluates an array and waits.
template <class Compute>
Contender evaluating(const std::string& name, Compute compute, steep::Math math = steep::Math::Exact) {
  const auto result = std::make_shared<decltype(compute())>();
  const auto run = [=] {
    const steep::UseMath mode(math);
    *result = compute();
    steep::eval(*result);
    steep::finish();
  };
  return {name, run, [=] { return result->to_vector(); }, [=] { *result = {}; }};
}

/// A contender that reads one number.
template <class Estimate>
Contender estimating(const std::string& name, const Estimate& estimate) {
  const auto result = std::make_shared<double>();
  return {name, [=] { *result = estimate(); }, [=] { return std::vector{*result}; }};
}

}  // namespace bench
