// Matrix products on a GPU, by CLBlast.
#ifdef STEEP_HAVE_CLBLAST
// This one chooses the version of OpenCL for the next.
#include "jit/device/opencl.hpp"
//
#include <clblast.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <sstream>

#include "jit/library/blas.hpp"

namespace steep::detail::jit {
namespace {

// CLBlast's caches are not safe for threads.
constinit std::mutex calling;

/// CLBlast keeps parameters for the whole process, so they are set only when they change.
void use_parameters(cl_device_id device, Type type, const std::string& text) {
  static auto& in_force = *new std::map<std::pair<cl_device_id, Type>, std::string>;
  if (text.empty() || std::exchange(in_force[{device, type}], text) == text) return;
  std::unordered_map<std::string, std::size_t> parameters;
  std::istringstream words(text);
  words.imbue(std::locale::classic());
  for (std::string name; words >> name;) words >> parameters[name];
  // A version of CLBlast that has other parameters refuses these, and keeps its own.
  clblast::OverrideParameters(
      device, "Xgemm", type == Type::F32 ? clblast::Precision::kSingle : clblast::Precision::kDouble, parameters);
}

template <class T>
void run_clblast(Device& device, const Product& p, const Buffer& out) {
  using clblast::Layout;
  using clblast::Transpose;
  const Transpose a_form = p.a.transposed ? Transpose::kYes : Transpose::kNo,
                  b_form = p.b.transposed ? Transpose::kYes : Transpose::kNo;
  cl_command_queue queue = device.queue();
  // Some of CLBlast's kernels multiply the old contents by beta, and 0 times NaN is NaN.
  const T zero = 0;
  check(clEnqueueFillBuffer(queue, out.handle(), &zero, sizeof zero, 0, out.bytes(), 0, nullptr, nullptr),
        fmt::format("matmul: clearing {} bytes for the result", out.bytes()));
  // Its statuses include OpenCL's.
  const auto require = [](clblast::StatusCode status) { check(static_cast<cl_int>(status), "matmul: CLBlast"); };
  device.launch_external("clblast gemm", [&](cl_event* event) {
    if (p.count == 1) {
      std::size_t bytes = 0;
      require(clblast::GemmTempBufferSize<T>(Layout::kRowMajor, a_form, b_form, p.m, p.n, p.k, 0, p.a.row_length, 0,
                                             p.b.row_length, 0, p.n, &queue, bytes));
      const BufferPtr scratch = bytes == 0 ? nullptr : device.allocate(bytes);
      require(clblast::Gemm<T>(Layout::kRowMajor, a_form, b_form, p.m, p.n, p.k, 1, p.a.buffer.handle(), 0,
                               p.a.row_length, p.b.buffer.handle(), 0, p.b.row_length, 0, out.handle(), 0, p.n, &queue,
                               event, scratch ? scratch->handle() : nullptr));
    }
    // A launch may have no more groups than this along its third dimension.
    constexpr std::size_t kLargestBatch = 65535;
    for (std::size_t i = 0; p.count > 1 && i < p.count; i += kLargestBatch) {
      require(clblast::GemmStridedBatched<T>(Layout::kRowMajor, a_form, b_form, p.m, p.n, p.k, 1, p.a.buffer.handle(),
                                             i * p.a.step, p.a.row_length, p.a.step, p.b.buffer.handle(), i * p.b.step,
                                             p.b.row_length, p.b.step, 0, out.handle(), i * p.m * p.n, p.n, p.m * p.n,
                                             std::min(kLargestBatch, p.count - i), &queue, i == 0 ? event : nullptr));
    }
  });
}

}  // namespace

void clear_clblast() {
  const std::lock_guard lock(calling);
  clblast::ClearCache();
}

void multiply_by_clblast(Device& device, const Product& product, const Buffer& out, const std::string& parameters) {
  const std::lock_guard lock(calling);
  use_parameters(device.facts().id, product.type, parameters);
  product.type == Type::F32 ? run_clblast<float>(device, product, out) : run_clblast<double>(device, product, out);
}

}  // namespace steep::detail::jit
#endif
