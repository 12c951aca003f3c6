// A hand-written kernel between array statements: a matrix product that stages tiles in local memory.
#include "demo.hpp"

namespace {

using namespace steep;

constexpr const char* kSource = R"(
__kernel void product(__global real* c, __global const real* a, __global const real* b, int n,
                      __local real* a_tile, __local real* b_tile) {
  const int x = get_global_id(0), y = get_global_id(1), i = get_local_id(0), j = get_local_id(1);
  real total = 0;
  for (int k0 = 0; k0 < n; k0 += TILE) {
    a_tile[j * TILE + i] = y < n && k0 + i < n ? a[y * n + k0 + i] : 0;
    b_tile[j * TILE + i] = x < n && k0 + j < n ? b[(k0 + j) * n + x] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; ++k) total += a_tile[j * TILE + k] * b_tile[k * TILE + i];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (x < n && y < n) c[y * n + x] = total;
})";

template <class T>
Array<T> tiled_product(const Array<T>& a, const Array<T>& b, std::size_t tile) {
  const std::size_t n = a.shape().width, padded = (n + tile - 1) / tile * tile;
  Array<T> c = Array<T>::zeros(n, n);
  CL(kSource) << TypeAs<T>("real") << Define("TILE", static_cast<int>(tile))         //
              << c << a << b << n << Local<T>(tile * tile) << Local<T>(tile * tile)  //
              << GlobalWork(padded, padded) << LocalWork(tile, tile);
  return c;
}

}  // namespace

int main(int argc, char** argv) {
  std::size_t order = 500, tile = 16;
  return demo::Demo("tiled_matmul",
                    "Multiplies two matrices with an inline OpenCL kernel, and checks it against matmul.")
      .size("size", order, "Rows of each matrix")
      .size("tile", tile, "Rows of a tile")
      .run(argc, argv, [&] {
        // Small whole numbers make every order of summation exact.
        RNGf32 rng;
        const Arrayf32 a = floor(rng_uniform_make(rng, order, order, -4, 5)),
                       b = floor(rng_uniform_make(rng, order, order, -4, 5));
        const Arrayf32 expected = matmul(a, b);
        demo::report("0, the largest difference from matmul",
                     [&] { return max(abs(tiled_product(a, b, tile) - expected)).read_scalar(); });
      });
}
