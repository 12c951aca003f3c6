// Matrix products on a CPU device, by a CBLAS on the same memory.
#ifdef STEEP_HAVE_CBLAS
#include <cblas.h>

#include "core/support/float_mode.hpp"
#include "core/support/profile.hpp"
#include "jit/library/blas.hpp"

namespace steep::detail::jit {
namespace {

template <class T>
void run_cblas(Device& device, const Product& p, const Buffer& out) {
  device.read(p.a.buffer, p.a.buffer.host());
  device.read(p.b.buffer, p.b.buffer.host());
  device.launch_external("cblas gemm", [&](_cl_event**) {
    const profile::Span span(profile::Category::Kernel, "cblas gemm");
    const DefaultFloatMode mode;
    const auto gemm = [](auto... arguments) {
      if constexpr (std::same_as<T, float>) {
        cblas_sgemm(arguments...);
      } else {
        cblas_dgemm(arguments...);
      }
    };
    const auto narrow = [](std::size_t size) { return static_cast<int>(size); };
    for (std::size_t i = 0; i < p.count; ++i) {
      gemm(CblasRowMajor, p.a.transposed ? CblasTrans : CblasNoTrans, p.b.transposed ? CblasTrans : CblasNoTrans,
           narrow(p.m), narrow(p.n), narrow(p.k), T{1}, static_cast<const T*>(p.a.buffer.host()) + i * p.a.step,
           narrow(p.a.row_length), static_cast<const T*>(p.b.buffer.host()) + i * p.b.step, narrow(p.b.row_length),
           T{0}, static_cast<T*>(out.host()) + i * p.m * p.n, narrow(p.n));
    }
  });
  device.write(out, out.host());
}

}  // namespace

void multiply_by_cblas(Device& device, const Product& product, const Buffer& out) {
  if (product.type == Type::F32) {
    run_cblas<float>(device, product, out);
  } else {
    run_cblas<double>(device, product, out);
  }
}

}  // namespace steep::detail::jit
#endif
