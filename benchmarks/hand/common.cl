// What the hand-written kernels for both kinds of device share. Like Steep they have no contraction, correctly rounded
// division and square root, and a run-time seed. Unlike Steep's, the order of their sums depends on the grid.
#pragma OPENCL FP_CONTRACT OFF

// The logarithm of a positive, normal number, by Cephes's polynomial. It defines the variable `p`.
#define LOGARITHM(F, I, value) \
  I bits = as_##I(value), e = (bits - 0x3f3504f3) >> 23; \
  F m = as_##F(bits - (e << 23)) - 1.0f, p = 7.0376836e-2f; \
  p = fma(fma(fma(fma(p, m, -1.1514610e-1f), m, 1.1676999e-1f), m, -1.2420141e-1f), m, 1.4249323e-1f); \
  p = fma(fma(fma(fma(p, m, -1.6668058e-1f), m, 2.0000715e-1f), m, -2.4999994e-1f), m, 3.3333331e-1f); \
  p = fma(convert_##F(e), M_LN2_F, fma(fma(p, m, -0.5f), m, 1.0f) * m);

// Box-Muller from two words, added to u and v. Short polynomials serve its narrow ranges.
#define BOX_MULLER(F, I, U) \
inline void add_normals(U a, U b, F* u, F* v) { \
  LOGARITHM(F, I, fma(convert_##F(as_##I(a >> 1)), 0x1p-31f, 0x1p-32f)) \
  F radius = as_##F(as_##U(sqrt(-2.0f * p)) ^ (b << 31)); \
  F x = (as_##F(b >> 9 | 0x3f800000u) - 1.5f) * M_PI_2_F, q = x * x; \
  F s = fma(fma(fma(q, -1.9515296e-4f, 8.3321609e-3f), q, -1.6666655e-1f) * q, x, x); \
  F c = fma(fma(fma(fma(q, 2.4433157e-5f, -1.3887316e-3f), q, 4.1666646e-2f), q, -0.5f), q, 1.0f); \
  *u += radius * ((b & 2u) != 0u ? c : s); \
  *v += radius * ((b & 2u) != 0u ? -s : c); \
}
#define PAYOFF(u) (fmax(0.0f, exp(drift + vol * u) - 65.0f) + fmax(0.0f, exp(drift - vol * u) - 65.0f))

#define PULL(F, X, Y, Z, M) \
  F dx = X - px, dy = Y - py, dz = Z - pz, inverse = 1.0f / sqrt(dx * dx + dy * dy + dz * dz + 0.01f); \
  F s = M * (inverse * inverse * inverse); \
  ax += s * dx; ay += s * dy; az += s * dz;

// One Euler step of Heston's model, and the payoff.
#define HESTON_STEP(F, x, v, z1, z2) { \
  F variance = fmax(v, 0.0f) * (1.0f / 252), spread = sqrt(variance); \
  x = fma(spread, z1, fma((F)-0.5f, variance, x)); \
  v = fma(spread, fma((F)-0.5f, z1, 0.8660254f * z2), fma((F)-4.0f, variance, v + 1.0f / 252)); }
#define HESTON_PAYOFF(x) fmax(0.0f, 100.0f * exp(x - 0.01f) - 100.0f)
