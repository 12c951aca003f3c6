// The LIBOR market model of demos/libor.hpp for a GPU, with a path for each work item. It reads its draws from z.
// Unrolled loops over the rates keep those in registers, and plain ones in private memory.
#pragma OPENCL FP_CONTRACT OFF

#define D 0.25f
#define PRICE(name, UNROLL) \
__kernel void name(__global const float* z, __constant float* first, __constant float* lambda, __global float* out) { \
  float L[80]; \
  UNROLL for (int i = 0; i < 80; i++) L[i] = first[i]; \
  for (int n = 0; n < 40; n++) { \
    float noise = 0.5f * z[n * get_global_size(0) + get_global_id(0)], v = 0; \
    UNROLL for (int i = 1; i < 80; i++) if (i > n) { \
      float lam = lambda[i - n - 1], c = D * lam; \
      v += c * L[i] / (1 + D * L[i]); \
      L[i] *= exp(c * v + lam * (noise - 0.5f * c)); \
    } \
  } \
  float b = 1, s = 0, value = 0, discount = 1; \
  UNROLL for (int i = 0; i < 40; i++) { \
    discount /= 1 + D * L[i], b /= 1 + D * L[40 + i], s += D * b; \
    UNROLL for (int m = 0; m < 5; m++) if (i == (m < 2 ? 4 * m + 3 : m < 4 ? 8 * m + 3 : 39)) { \
      UNROLL for (int k = 0; k < 3; k++) { \
        float swap = b + (0.045f + 0.005f * k) * s - 1; \
        if (swap < 0) value -= 100 * swap; \
      } \
    } \
  } \
  out[get_global_id(0)] = value * discount; \
}

PRICE(plain, )
PRICE(unrolled, _Pragma("unroll"))
