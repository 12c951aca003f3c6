// Matrix products on a GPU, by CLBlast.
#ifdef STEEP_HAVE_CLBLAST
// This one chooses the version of OpenCL for the next.
#include "jit/device/opencl.hpp"
//
#include <clblast.h>
#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <map>
#include <mutex>
#include <sstream>
#include <utility>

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

/// How many products one call may take.
std::size_t largest_batch(const Product& p) {
  // A launch may have no more groups than this along its third dimension.
  constexpr std::size_t kMostGroups = 65535;
  // Bounds the memory for the copies of a shared operand.
  constexpr std::size_t kMostCopiedElements = std::size_t{1} << 24;
  std::size_t batch = std::min({p.count, kMostGroups, INT_MAX / p.padded_elements()});
  if (p.a.step == 0) batch = std::min(batch, kMostCopiedElements / (p.m * p.k));
  if (p.b.step == 0) batch = std::min(batch, kMostCopiedElements / (p.k * p.n));
  return std::max<std::size_t>(batch, 1);
}

/// An operand's matrices, one after another. For large matrices, CLBlast's batched product assumes that layout whatever
/// stride it is given. So a matrix that all products share is repeated, once for each product of a call.
class Batched {
 public:
  Batched(Device& device, const Product::Operand& operand, std::size_t matrix_bytes, std::size_t batch)
      : handle_(operand.buffer.handle()) {
    if (operand.step != 0 || batch == 1) return;
    const std::size_t bytes = batch * matrix_bytes;
    copies_ = device.allocate(bytes);
    const auto copy = [&](cl_mem from, std::size_t to, std::size_t count) {
      check(clEnqueueCopyBuffer(device.queue(), from, copies_->handle(), 0, to, count, 0, nullptr, nullptr),
            "matmul: repeating the shared matrix");
    };
    copy(handle_, 0, matrix_bytes);
    handle_ = copies_->handle();
    for (std::size_t done = matrix_bytes; done < bytes; done *= 2) copy(handle_, done, std::min(done, bytes - done));
  }
  cl_mem handle() const { return handle_; }

 private:
  cl_mem handle_;
  BufferPtr copies_;
};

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
  const std::size_t batch = largest_batch(p), a_size = p.m * p.k, b_size = p.k * p.n, out_size = p.m * p.n;
  const Batched a(device, p.a, a_size * sizeof(T), batch), b(device, p.b, b_size * sizeof(T), batch);

  const auto multiply_one = [&](std::size_t i, cl_event* event) {
    std::size_t bytes = 0;
    require(clblast::GemmTempBufferSize<T>(Layout::kRowMajor, a_form, b_form, p.m, p.n, p.k, i * p.a.step,
                                           p.a.row_length, i * p.b.step, p.b.row_length, i * out_size, p.n, &queue,
                                           bytes));
    const BufferPtr scratch = bytes == 0 ? nullptr : device.allocate(bytes);
    require(clblast::Gemm<T>(Layout::kRowMajor, a_form, b_form, p.m, p.n, p.k, 1, a.handle(), i * p.a.step,
                             p.a.row_length, b.handle(), i * p.b.step, p.b.row_length, 0, out.handle(), i * out_size,
                             p.n, &queue, event, scratch ? scratch->handle() : nullptr));
  };
  const auto multiply_batch = [&](std::size_t i, cl_event* event) {
    require(clblast::GemmStridedBatched<T>(Layout::kRowMajor, a_form, b_form, p.m, p.n, p.k, 1, a.handle(),
                                           i * p.a.step, p.a.row_length, a_size, b.handle(), i * p.b.step,
                                           p.b.row_length, b_size, 0, out.handle(), i * out_size, p.n, out_size,
                                           std::min(batch, p.count - i), &queue, event));
  };
  device.launch_external("clblast gemm", [&](cl_event* event) {
    for (std::size_t i = 0; i < p.count; i += batch) {
      if (batch == 1) {
        multiply_one(i, std::exchange(event, nullptr));
      } else {
        multiply_batch(i, std::exchange(event, nullptr));
      }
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
  if (product.type == Type::F32) {
    run_clblast<float>(device, product, out);
  } else {
    run_clblast<double>(device, product, out);
  }
}

}  // namespace steep::detail::jit
#endif
