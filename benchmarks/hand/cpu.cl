// Hand-written kernels for a CPU. Each vector has sixteen lanes, which is one register with AVX-512 and two with AVX2.
#include "common.cl"
#define LANES (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#define INLINE static inline __attribute__((always_inline))

INLINE float lanes(float16 a) { float8 g = a.lo + a.hi; float4 h = g.lo + g.hi; return h.x + h.y + h.z + h.w; }

// The result is not read again soon, so it goes past the caches.
__kernel void triad(__global float16* a, __global const float16* b, __global const float16* c) {
  size_t i = get_global_id(0);
  __builtin_nontemporal_store(b[i] + 3.0f * c[i], a + i);
}

// Monte Carlo: one work item a group, and a contiguous chunk each.

// Both halves of each lane's product with m. The processor multiplies the even lanes, and then the odd ones.
INLINE void multiply_wide(uint16 a, ulong m, uint16* high, uint16* low) {
  uint16 e = as_uint16((as_ulong8(a) & 0xffffffffUL) * m), o = as_uint16((as_ulong8(a) >> 32) * m);
  *low = __builtin_shufflevector(e, o, 0, 16, 2, 18, 4, 20, 6, 22, 8, 24, 10, 26, 12, 28, 14, 30);
  *high = __builtin_shufflevector(e, o, 1, 17, 3, 19, 5, 21, 7, 23, 9, 25, 11, 27, 13, 29, 15, 31);
}
// Philox4x32-10 of sixteen neighbouring counters.
typedef struct { uint16 v[4]; } Block;
INLINE Block words(uint block, uint draw, uint seed) {
  uint16 a = block + convert_uint16(LANES), b = 0, c = draw, d = 0;
  #pragma unroll
  for (uint round = 0; round < 10; round++) {
    uint16 high_a, low_a, high_c, low_c;
    multiply_wide(a, 0xD2511F53UL, &high_a, &low_a);
    multiply_wide(c, 0xCD9E8D57UL, &high_c, &low_c);
    a = high_c ^ b ^ (seed + round * 0x9E3779B9u);
    b = low_c;
    c = high_a ^ d ^ (round * 0xBB67AE85u);
    d = low_a;
  }
  Block result = {{a, b, c, d}};
  return result;
}
INLINE float16 unit(uint16 r) { return (convert_float16(as_int16(r >> 9)) + 0.5f) * 0x1p-23f; }
#define CHUNK(total) uint per = (total) / get_global_size(0), begin = get_global_id(0) * per, end = begin + per;
__kernel void pi(__global float* out, uint n, uint seed) {
  CHUNK(n / 4)
  float16 a = 0;
  for (uint i = begin; i < end; i += 16) {
    Block x = words(i, 0, seed), y = words(i, 1, seed);
    #pragma unroll
    for (int j = 0; j < 4; j++) {
      float16 p = unit(x.v[j]), q = unit(y.v[j]);
      a += select((float16)0, (float16)1, sqrt(p * p + q * q) <= 1.0f);
    }
  }
  out[get_global_id(0)] = lanes(a);
}
BOX_MULLER(float16, int16, uint16)
__kernel void option(__global float* out, uint n, uint seed, float drift, float vol) {
  CHUNK(n / 4)
  float16 a = 0;
  for (uint i = begin; i < end; i += 16) {
    float16 u[4] = {0, 0, 0, 0};
    for (uint d = 0; d < 100; d++) {
      Block r = words(i, d, seed);
      add_normals(r.v[0], r.v[1], u, u + 1);
      add_normals(r.v[2], r.v[3], u + 2, u + 3);
    }
    for (int j = 0; j < 4; j++) a += PAYOFF(u[j]);
  }
  out[get_global_id(0)] = lanes(a);
}
__kernel void heston(__global float* out, uint n, uint seed) {
  CHUNK(n / 4)
  float16 a = 0;
  for (uint i = begin; i < end; i += 16) {
    float16 x[4] = {0, 0, 0, 0}, v[4] = {0.04f, 0.04f, 0.04f, 0.04f};
    for (uint d = 0; d < 2 * 252; d += 2) {
      Block r = words(i, d, seed), s = words(i, d + 1, seed);
      #pragma unroll
      for (int j = 0; j < 4; j += 2) {
        float16 p = -0.0f, q = -0.0f, t = -0.0f, u = -0.0f;
        add_normals(r.v[j], r.v[j + 1], &p, &q);
        add_normals(s.v[j], s.v[j + 1], &t, &u);
        HESTON_STEP(float16, x[j], v[j], p, t)
        HESTON_STEP(float16, x[j + 1], v[j + 1], q, u)
      }
    }
    for (int j = 0; j < 4; j++) a += HESTON_PAYOFF(x[j]);
  }
  out[get_global_id(0)] = lanes(a);
}

// The driver's exp, log and erfc take four times as long as these.
INLINE float16 logarithm(float16 x) { LOGARITHM(float16, int16, x) return p; }
// By Cephes's polynomial, for results that are normal numbers.
INLINE float16 exponential(float16 x) {
  float16 shifted = fma(x, M_LOG2E_F, 0x1.8p23f), n = shifted - 0x1.8p23f;
  float16 r = fma(n, 2.12194440e-4f, fma(n, -0.693359375f, x));
  float16 p = fma(fma(fma(r, 1.9875691e-4f, 1.3981999e-3f), r, 8.3334519e-3f), r, 4.1665796e-2f);
  p = fma(fma(fma(p, r, 1.6666665e-1f), r, 0.5f), r * r, r) + 1.0f;
  return as_float16(as_int16(p) + (as_int16(shifted) << 23));
}
// By the erfc of Numerical Recipes, whose fit has a relative error under 1.2e-7.
INLINE float16 normal_below(float16 x) {
  float16 z = fabs(x) * M_SQRT1_2_F, t = 1.0f / fma(z, 0.5f, 1.0f);
  float16 p = fma(fma(fma(fma(t, 0.17087277f, -0.82215223f), t, 1.48851587f), t, -1.13520398f), t, 0.27886807f);
  p = fma(fma(fma(fma(fma(p, t, -0.18628806f), t, 0.09678418f), t, 0.37409196f), t, 1.00002368f), t, -1.26551223f);
  float16 power = fma(-z, z, p), tail = 0.5f * t * exponential(power < -80.0f ? -80.0f : power);
  return x < 0.0f ? tail : 1.0f - tail;
}
__kernel void black_scholes(__global float16* out, __global const float16* s, __global const float16* k, __global const float16* t) {
  size_t i = get_global_id(0);
  float16 root = 0.3f * sqrt(t[i]), d1 = (logarithm(s[i] / k[i]) + 0.125f * t[i]) / root;
  __builtin_nontemporal_store(s[i] * normal_below(d1) - k[i] * exponential(-0.08f * t[i]) * normal_below(d1 - root), out + i);
}

// Four rows share each load of x, and keep four sums going.
__kernel void gemv(__global float4* out, __global const float16* m, __global const float16* x, uint n) {
  size_t row = n / 16;
  float16 a = 0, b = 0, c = 0, d = 0;
  m += get_global_id(0) * 4 * row;
  for (size_t j = 0; j < row; j++) {
    a += m[j] * x[j];
    b += m[row + j] * x[j];
    c += m[2 * row + j] * x[j];
    d += m[3 * row + j] * x[j];
  }
  out[get_global_id(0)] = (float4)(lanes(a), lanes(b), lanes(c), lanes(d));
}

#define PICK(from, t) (float16)(from[t.s0], from[t.s1], from[t.s2], from[t.s3], from[t.s4], from[t.s5], from[t.s6], from[t.s7], \
                                from[t.s8], from[t.s9], from[t.sa], from[t.sb], from[t.sc], from[t.sd], from[t.se], from[t.sf])
// Times rise with depth, and more slowly. So sixteen depths mostly read from one vector of a trace, by a permutation.
__kernel void kirchhoff(__global float16* out, __global const float* data, int nt, int n) {
  int i = get_global_id(0) * 16;
  float dx = 12.0f / n, dt = 12.0f / nt, x = dx * (i / nt);
  float16 z = dt * ((float)(i % nt) + LANES), a = 0;
  for (int iy = 0; iy < n; iy++, data += nt) {
    float d = x - iy * dx;
    int16 t = convert_int16(0.5f + sqrt(z * z + d * d) * (1.0f / dt));
    t = t < nt ? t : t - nt;
    if ((uint)(t.sf - t.s0) < 16 && t.s0 + 16 <= nt) {
      float16 window = vload16(0, data + t.s0);
      int16 lane = t - t.s0;
      a += PICK(window, lane);
    } else {
      a += PICK(data, t);
    }
  }
  out[get_global_id(0)] = a;
}

// The loop nests.

__kernel void coulomb(__global float16* out, __global const float4* atoms, int side, int count) {
  int i = get_global_id(0) * 16;
  float16 x = ((float)(i % side) + LANES) * (1.0f / side), a = 0;
  float y = (i / side) * (1.0f / side);
  for (int k = 0; k < count; k++) {
    float4 atom = atoms[k];
    float16 dx = x - atom.x;
    float dy = y - atom.y;
    a += atom.w / sqrt(dx * dx + (dy * dy + atom.z * atom.z));
  }
  out[i / 16] = a;
}

__kernel void nbody(__global float16* out, __global const float* x, __global const float* y, __global const float* z, __global const float* m, int n) {
  int i = get_global_id(0);
  float16 px = vload16(i, x), py = vload16(i, y), pz = vload16(i, z), ax = 0, ay = 0, az = 0;
  for (int j = 0; j < n; j++) { PULL(float16, x[j], y[j], z[j], m[j]) }
  out[i] = ax * ax + ay * ay + az * az;
}

// Each step waits for the last, so a work item keeps two vectors going.
__kernel void mandelbrot(__global float16* out, int side, int limit) {
  int i = get_global_id(0) * 32;
  float ci = (i / side) * (2.5f / side) - 1.25f;
  float16 cr[2], re[2], im[2] = {ci, ci};
  int16 steps[2] = {0, 0}, inside[2] = {-1, -1};
  #pragma unroll
  for (int j = 0; j < 2; j++) re[j] = cr[j] = ((float)(i % side + 16 * j) + LANES) * (2.5f / side) - 2;
  for (int k = 0; k < limit; k++) {
    #pragma unroll
    for (int j = 0; j < 2; j++) {
      inside[j] &= re[j] * re[j] + im[j] * im[j] <= 4;
      steps[j] -= inside[j];
      float16 next = re[j] * re[j] - im[j] * im[j] + cr[j];
      im[j] = 2 * re[j] * im[j] + ci;
      re[j] = next;
    }
    ulong2 left = as_ulong2(convert_char16(inside[0] | inside[1]));
    if ((left.x | left.y) == 0) break;
  }
  out[i / 16] = convert_float16(steps[0]);
  out[i / 16 + 1] = convert_float16(steps[1]);
}

// Eight rows of the result share each load of b.
__kernel void product(__global float16* c, __global const float* a, __global const float16* b, int n) {
  int row = n / 16, x = get_global_id(0) % row, y = get_global_id(0) / row * 8;
  float16 total[8] = {0, 0, 0, 0, 0, 0, 0, 0};
  for (int k = 0; k < n; k++) {
    #pragma unroll
    for (int j = 0; j < 8; j++) total[j] += a[(y + j) * n + k] * b[k * row + x];
  }
  #pragma unroll
  for (int j = 0; j < 8; j++) c[(y + j) * row + x] = total[j];
}
