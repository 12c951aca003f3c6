// The same normals to about five digits, from a GPU's special-function unit. For float4 only.
FUNCTION F FN(native_normals)(U words) {
  const uint2 a = words.even, b = words.odd;
  const HALF u = fma(convert_float2(as_int2(a >> 1)), (HALF)0x1p-31f, (HALF)0x1p-32f);
  // The approximate logarithm of a u near 1 may be just above 0.
  const HALF length = FN_HALF(fast_sqrt)(fabs(FN_HALF(fast_log2)(u)) * (2 * M_LN2_F));
  const HALF radius = as_float2(as_uint2(length) ^ (b & 0x80000000u));
  const HALF angle = fma(as_float2((b & 0x007fffffu) | 0x3f800000u), (HALF)M_PI_F, (HALF)(-1.5f * M_PI_F));
  return ((F)(radius * native_cos(angle), radius * native_sin(angle))).s0213;
}
