// Large products of real matrices: a CBLAS on CPU devices, CLBlast on GPUs, and matmul.cl with neither.
#include <algorithm>
#include <climits>

#include "core/ir/order.hpp"
#include "jit/library/blas.hpp"
#include "jit/library/library.hpp"

namespace steep::detail::jit {
namespace {

Product::Operand describe(const DeviceArray& array, bool transposed) {
  const std::size_t each = array.shape.width * array.shape.height;
  return {*array.buffer, transposed, array.shape.width, each == array.shape.size() ? 0 : each};
}

}  // namespace

std::string_view Library::implementation(const Operation& op) const {
  if (op.is<prim::MatMul>()) {
    if (kHaveCblas && device_.facts().shares_host_memory) return "CBLAS";
    if (kHaveClblast && device_.facts().gpu) return "CLBlast";
  }
  return "Steep's own kernels";
}

void Library::release_caches() {
  modules_.clear();
  if constexpr (kHaveClblast) {
    if (device_.facts().gpu && device_.is_lost()) clear_clblast();
  }
}

BufferPtr Library::entry(prim::MatMul product, Operands operands, const Shape& result) {
  const DeviceArray &a = operands[0], &b = operands[1];
  const Product p{describe(a, product.transposes_a),
                  describe(b, product.transposes_b),
                  result.height,
                  result.width,
                  product.terms(a.shape),
                  result.depth * result.batch,
                  a.type};
  BufferPtr out = device_.allocate(result.size() * size_of(a.type));
  // Both libraries count in int.
  [[maybe_unused]] const bool fits = std::max({a.shape.size(), b.shape.size(), result.size()}) <= INT_MAX;
  if constexpr (kHaveCblas) {
    if (fits && p.a.buffer.host() != nullptr && p.b.buffer.host() != nullptr) {
      multiply_by_cblas(device_, p, *out);
      return out;
    }
  }
  if constexpr (kHaveClblast) {
    if (fits && device_.facts().gpu && p.padded_elements() <= INT_MAX) {
      multiply_by_clblast(device_, p, *out, gemm_parameters_[a.type == Type::F32 ? 0 : 1]);
      return out;
    }
  }
  const auto row_step = [](const Product::Operand& x) { return x.transposed ? 1 : x.row_length; };
  const auto column_step = [](const Product::Operand& x) { return x.transposed ? x.row_length : 1; };
  launch_each(kernels("matmul", a.type)["matmul"], result.size(),
              {out, a.buffer, row_step(p.a), column_step(p.a), p.a.step, b.buffer, row_step(p.b), column_step(p.b),
               p.b.step, p.m, p.n, p.k, order::kProductBlock, result.size()});
  return out;
}

}  // namespace steep::detail::jit
