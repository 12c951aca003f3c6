// log2(gamma(z)) as the result plus *low, for z from 1 to 2^23 (f32) or 2^52 (f64). It has Stirling's form,
// (z - 1/2) log2(z / e) + c + p / z, where p is smooth in 1 / z.

FUNCTION F FN(wide_log2_gamma)(F z, F* low) {
  // BEGIN GENERATED constants
#if BITS == 32
  const F log2_e_high = K(0x1.715476p+0);
  const F log2_e_low = K(0x1.4ae0cp-26);
  const F c_high = K(0x1.3573fcp-1);
  const F c_low = K(0x1.edab6p-26);
#else
  const F log2_e_high = K(0x1.71547652b82fep+0);
  const F log2_e_low = K(0x1.777d0ffda0d24p-56);
  const F c_high = K(0x1.3573fcf6d5af9p-1);
  const F c_low = K(0x1.0e57879459ce1p-55);
#endif
  // END GENERATED
  F logarithm_low, factor_low, sum_low;
  const F logarithm = FN(wide_log2)(z, &logarithm_low);
  const F factor = FN(two_sum)(logarithm, -log2_e_high, &factor_low);
  const F count = z - K(0.5);
  const F product = count * factor;
  const F product_low = fma(count, factor_low + (logarithm_low - log2_e_low), fma(count, factor, -product));

  const F inverse = FN(tame_reciprocal)(z);
  const F v = inverse - K(0.5);
  // BEGIN GENERATED polynomial
#if BITS == 32
  F p = K(0x1.8087c8p-13);  // The fit's error is 0.06 * 2^-24.
  p = fma(p, v, K(-0x1.44cf5cp-12));
  p = fma(p, v, K(-0x1.38771ep-16));
  p = fma(p, v, K(0x1.310ba8p-10));
  p = fma(p, v, K(-0x1.6f01f4p-9));
  p = fma(p, v, K(-0x1.d12eaep-9));
  p = fma(p, v, K(0x1.e89662p-4));
#else
  F p_odd = K(-0x1.c812f3324a208p-14);  // The fit's error is 0.07 * 2^-53.
  p_odd = fma(p_odd, v * v, K(0x1.8ce523235d955p-13));
  p_odd = fma(p_odd, v * v, K(-0x1.f6ad916928cbap-17));
  p_odd = fma(p_odd, v * v, K(-0x1.1148d89679695p-14));
  p_odd = fma(p_odd, v * v, K(-0x1.9c87795bff84ep-15));
  p_odd = fma(p_odd, v * v, K(0x1.7c9dcc61702b8p-15));
  p_odd = fma(p_odd, v * v, K(0x1.92bff143aebebp-14));
  p_odd = fma(p_odd, v * v, K(-0x1.4b0be8d92edfbp-14));
  p_odd = fma(p_odd, v * v, K(-0x1.3603173e091e6p-12));
  p_odd = fma(p_odd, v * v, K(0x1.30e12df9a7a7p-10));
  F p_even = K(0x1.b19c21a386b8cp-15);
  p_even = fma(p_even, v * v, K(-0x1.732dc8bc35fbfp-13));
  p_even = fma(p_even, v * v, K(0x1.5adac57eac512p-14));
  p_even = fma(p_even, v * v, K(0x1.00baa5590bc5p-14));
  p_even = fma(p_even, v * v, K(0x1.1901aedf6acd1p-17));
  p_even = fma(p_even, v * v, K(-0x1.7370dc03ba58bp-14));
  p_even = fma(p_even, v * v, K(-0x1.6afc2871ebd11p-15));
  p_even = fma(p_even, v * v, K(0x1.ed42782b2ac98p-13));
  p_even = fma(p_even, v * v, K(-0x1.e8cc898c21537p-16));
  p_even = fma(p_even, v * v, K(-0x1.6eed4f4bc90d3p-9));
  F p = fma(fma(fma(p_odd, v, p_even), v, K(-0x1.d12ea7505dbbep-9)), v, K(0x1.e89660152e011p-4));
#endif
  // END GENERATED
  const F rest = fma(p, inverse, c_high);
  const F rest_low = fma(p, inverse, c_high - rest) + c_low;
  const F sum = FN(two_sum)(product, rest, &sum_low);
  *low = sum_low + (product_low + rest_low);
  return sum;
}
