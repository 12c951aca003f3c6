// Hand-written kernels for a GPU: one step of programs/acoustic.hpp in 3-D, written over `previous`.
// A work item takes four points along x, and marches through 32 planes with its column in registers.
#pragma OPENCL FP_CONTRACT OFF
#define PLANES 32
#define W0 (-205.0f / 72)
#define W1 (8.0f / 5)
#define W2 (-1.0f / 5)
#define W3 (8.0f / 315)
#define W4 (-1.0f / 560)
#define UNROLL _Pragma("unroll")

// `l` and `r` are the vectors beside the centre. `y` and `z` are nine vectors along those axes, with the centre at 4.
inline float4 next_value(float4 l, float4 r, const float4* y, const float4* z, float4 previous, float4 v2, float4 damp) {
  float4 c = z[4], laplacian = (3.0f * W0) * c;
#define RING(k, w, left, right) \
  laplacian += w * (left + right); laplacian += w * (y[4 - k] + y[4 + k]); laplacian += w * (z[4 - k] + z[4 + k]);
  RING(1, W1, (float4)(l.w, c.xyz), (float4)(c.yzw, r.x))
  RING(2, W2, (float4)(l.zw, c.xy), (float4)(c.zw, r.xy))
  RING(3, W3, (float4)(l.yzw, c.x), (float4)(c.w, r.xyz))
  RING(4, W4, l, r)
  return (2.0f * c - (1.0f - damp) * previous + v2 * laplacian) / (1.0f + damp);
}

#define ARRAYS __global const float4* restrict u, __global float4* restrict previous, \
               __global const float4* restrict v2, __global const float4* restrict damp
#define U_IF(inside, offset) ((inside) ? u[i + (offset)] : (float4)0.0f)
// The grid of work items gives the extents. Those along x count vectors.
#define START \
  int nx = get_global_size(0), ny = get_global_size(1), nz = PLANES * get_global_size(2), plane = nx * ny; \
  int x = get_global_id(0), y = get_global_id(1), z = PLANES * get_global_id(2), i = z * plane + y * nx + x; \
  float4 column[9], across[9]; \
  UNROLL for (int k = 1; k < 9; k++) column[k] = U_IF(z + k >= 5, (k - 5) * plane);
#define ADVANCE_COLUMN \
  UNROLL for (int k = 0; k < 8; k++) column[k] = column[k + 1]; \
  column[8] = U_IF(z + 4 < nz, 4 * plane);

// The neighbours in a plane come through the cache.
__kernel __attribute__((reqd_work_group_size(32, 8, 1))) void cached(ARRAYS) {
  START
  for (int end = z + PLANES; z < end; z++, i += plane) {
    ADVANCE_COLUMN
    float4 before = previous[i], speed = v2[i], damping = damp[i];
    UNROLL for (int k = 1; k <= 4; k++) {
      across[4 - k] = U_IF(y >= k, -k * nx);
      across[4 + k] = U_IF(y + k < ny, k * nx);
    }
    previous[i] = next_value(U_IF(x > 0, -1), U_IF(x + 1 < nx, 1), across, column, before, speed, damping);
  }
}

// They come through a tile in local memory. Two tiles take turns, so a plane needs one barrier.
__kernel __attribute__((reqd_work_group_size(16, 16, 1))) void tiled(ARRAYS) {
  __local float4 tiles[2][4 + 16 + 4][1 + 16 + 1];
  START
  // Each work item loads at most one vector of the halo, at (hx, hy) from the tile's corner. Rows 0 to 7 of the group
  // load those above and below, and rows 8 and 9 the two sides.
  int lx = get_local_id(0), ly = get_local_id(1), hx = lx, hy = ly < 4 ? ly - 4 : ly + 12;
  if (ly >= 8) {
    hx = ly == 8 ? -1 : 16;
    hy = lx;
  }
  int dx = hx - lx, dy = hy - ly;
  bool has_halo = ly < 10, halo_inside = has_halo && x + dx >= 0 && x + dx < nx && y + dy >= 0 && y + dy < ny;
  for (int end = z + PLANES; z < end; z++, i += plane) {
    ADVANCE_COLUMN
    float4 halo = U_IF(halo_inside, dy * nx + dx), before = previous[i], speed = v2[i], damping = damp[i];
#define TILE(tx, ty) tiles[z & 1][(ty) + 4][(tx) + 1]
    TILE(lx, ly) = column[4];
    if (has_halo) TILE(hx, hy) = halo;
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int k = 1; k <= 4; k++) {
      across[4 - k] = TILE(lx, ly - k);
      across[4 + k] = TILE(lx, ly + k);
    }
    previous[i] = next_value(TILE(lx - 1, ly), TILE(lx + 1, ly), across, column, before, speed, damping);
  }
}
