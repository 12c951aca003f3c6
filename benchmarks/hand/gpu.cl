// Hand-written kernels for a GPU: four elements a work item, a grid-stride loop, a tree in local memory.
#include "common.cl"
#include <Random123/philox.h>
inline uint4 philox(uint block, uint draw, uint seed) {
  philox4x32_ctr_t c = {{block, 0, draw, 0}};
  philox4x32_key_t k = {{seed, 0}};
  philox4x32_ctr_t r = philox4x32(c, k);
  return (uint4)(r.v[0], r.v[1], r.v[2], r.v[3]);
}
__kernel void triad(__global float4* a, __global const float4* b, __global const float4* c) {
  size_t i = get_global_id(0);
  a[i] = b[i] + 3.0f * c[i];
}
inline float4 unit(uint4 r) { return (convert_float4(r >> 9) + 0.5f) * 0x1p-23f; }
inline float group_sum(float v, __local float* s) {
  uint l = get_local_id(0);
  s[l] = v;
  for (uint h = 128; h; h >>= 1) { barrier(CLK_LOCAL_MEM_FENCE); if (l < h) s[l] += s[l + h]; }
  barrier(CLK_LOCAL_MEM_FENCE);
  v = s[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  return v;
}
#define FINISH(v) __local float s[256]; float t = group_sum(v, s); if (!get_local_id(0)) out[get_group_id(0)] = t;
__kernel void pi(__global float* out, uint n, uint seed) {
  float4 a = 0;
  for (uint i = get_global_id(0); i < n / 4; i += get_global_size(0)) {
    float4 x = unit(philox(i, 0, seed)), y = unit(philox(i, 1, seed));
    a += select((float4)0, (float4)1, sqrt(x * x + y * y) <= 1.0f);
  }
  FINISH(a.x + a.y + a.z + a.w)
}
BOX_MULLER(float2, int2, uint2)
__kernel void option(__global float* out, uint n, uint seed, float drift, float vol) {
  float2 a = 0;
  for (uint i = get_global_id(0); i < n / 4; i += get_global_size(0)) {
    float2 u = 0, v = 0;
    for (uint d = 0; d < 100; d++) {
      uint4 r = philox(i, d, seed);
      add_normals(r.even, r.odd, &u, &v);
    }
    a += PAYOFF(u) + PAYOFF(v);
  }
  FINISH(a.x + a.y)
}
__kernel void heston(__global float* out, uint n, uint seed) {
  float4 a = 0;
  for (uint i = get_global_id(0); i < n / 4; i += get_global_size(0)) {
    float4 x = 0, v = 0.04f;
    for (uint d = 0; d < 2 * 252; d += 2) {
      uint4 r = philox(i, d, seed), s = philox(i, d + 1, seed);
      float2 p = -0.0f, q = -0.0f, t = -0.0f, u = -0.0f;
      add_normals(r.even, r.odd, &p, &q);
      add_normals(s.even, s.odd, &t, &u);
      HESTON_STEP(float4, x, v, (float4)(p, q), (float4)(t, u))
    }
    a += HESTON_PAYOFF(x);
  }
  FINISH(a.x + a.y + a.z + a.w)
}

__kernel void black_scholes(__global float4* out, __global const float4* s, __global const float4* k, __global const float4* t) {
  size_t i = get_global_id(0);
  float4 root = 0.3f * sqrt(t[i]), d1 = (log(s[i] / k[i]) + 0.125f * t[i]) / root;
  out[i] = 0.5f * (s[i] * erfc(-d1 * M_SQRT1_2_F) - k[i] * exp(-0.08f * t[i]) * erfc((root - d1) * M_SQRT1_2_F));
}
__kernel void gemv(__global float* out, __global const float4* m, __global const float4* x, uint n) {
  float4 a = 0;
  m += get_group_id(0) * (n / 4);
  for (uint j = get_local_id(0); j < n / 4; j += 256) a += m[j] * x[j];
  FINISH(a.x + a.y + a.z + a.w)
}
__kernel void kirchhoff(__global float* out, __global const float* data, int nt, int n) {
  int i = get_global_id(0);
  float dx = 12.0f / n, dt = 12.0f / nt, z = dt * (i % nt), x = dx * (i / nt), a = 0;
  for (int iy = 0; iy < n; iy++) {
    float d = x - iy * dx;
    int t = (int)(0.5f + sqrt(z * z + d * d) * (1.0f / dt));
    a += data[iy * nt + (t < nt ? t : t - nt)];
  }
  out[i] = a;
}

// The loop nests.
__kernel void coulomb(__global float* out, __global const float4* atoms, int side, int count) {
  int i = get_global_id(0);
  float x = (i % side) * (1.0f / side), y = (i / side) * (1.0f / side), a = 0;
  for (int k = 0; k < count; k++) {
    float4 atom = atoms[k];
    float dx = x - atom.x, dy = y - atom.y;
    a += atom.w / sqrt(dx * dx + (dy * dy + atom.z * atom.z));
  }
  out[i] = a;
}

__kernel void nbody(__global float* out, __global const float* x, __global const float* y, __global const float* z, __global const float* m, int n) {
  __local float4 tile[256];
  int i = get_global_id(0), l = get_local_id(0);
  float px = x[i], py = y[i], pz = z[i], ax = 0, ay = 0, az = 0;
  for (int first = 0; first < n; first += 256) {
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[l] = (float4)(x[first + l], y[first + l], z[first + l], m[first + l]);
    barrier(CLK_LOCAL_MEM_FENCE);
    #pragma unroll 8
    for (int j = 0; j < 256; j++) { float4 other = tile[j]; PULL(float, other.x, other.y, other.z, other.w) }
  }
  out[i] = ax * ax + ay * ay + az * az;
}

__kernel void mandelbrot(__global float* out, int side, int limit) {
  int i = get_global_id(0), steps = 0;
  float cr = (i % side) * (2.5f / side) - 2, ci = (i / side) * (2.5f / side) - 1.25f, re = cr, im = ci;
  for (; steps < limit && re * re + im * im <= 4; steps++) {
    float next = re * re - im * im + cr;
    im = 2 * re * im + ci;
    re = next;
  }
  out[i] = steps;
}

__kernel __attribute__((reqd_work_group_size(1024, 1, 1))) void product(__global float* c, __global const float* a, __global const float* b, int n) {
  __local float left[32][32], right[32][32];
  int i = get_local_id(0) % 32, j = get_local_id(0) / 32, g = get_group_id(0), x = g % (n / 32) * 32 + i, y = g / (n / 32) * 32 + j;
  float total = 0;
  for (int first = 0; first < n; first += 32) {
    barrier(CLK_LOCAL_MEM_FENCE);
    left[j][i] = a[y * n + first + i];
    right[j][i] = b[(first + j) * n + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    #pragma unroll
    for (int k = 0; k < 32; k++) total += left[j][k] * right[k][i];
  }
  c[y * n + x] = total;
}
