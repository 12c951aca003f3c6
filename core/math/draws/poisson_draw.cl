// A Poisson count, or -1 unless the mean is from 0 to 9.2e18. It is for f64 only. Seeded results depend on every bit
// of this arithmetic.

// For a mean below 10: how many of the probabilities it takes to use up a uniform.
FUNCTION F FN(poisson_by_inversion)(F mean, UL state) {
  F tail, count = K(0.0), probability = FN(exp)(-mean);
  FN(next_tail)(&state, &tail);
  F rest = K(2.0) * fabs(tail) - probability;
  // At a mean of 10, the chance of a count above the bound is below 1e-18.
  for (int next = 1; next <= 50 && ANY(rest > K(0.0)); ++next) {
    count = rest > K(0.0) ? (F)next : count;
    probability *= mean * (K(1.0) / (F)next);
    // Rounding may leave a rest that no further term would use up.
    rest = probability < K(0x1p-64) ? K(0.0) : rest - probability;
  }
  return count;
}

// The probability of `count`, which lies `excess` above the mean. It goes through that of n = count + 8, for which
// Stirling's series is accurate. The large terms of n log(mean) - mean - log(n!) cancel in closed form.
FUNCTION F FN(poisson_probability)(F mean, F count, F excess) {
  const F n = count + K(8.0), r = K(1.0) / n, square = r * r, w = -(excess + K(8.0)) * r;
  F series = K(-691.0) / K(360360.0);
  series = fma(series, square, K(1.0) / K(1188.0));
  series = fma(series, square, K(-1.0) / K(1680.0));
  series = fma(series, square, K(1.0) / K(1260.0));
  series = fma(series, square, K(-1.0) / K(360.0));
  series = fma(series, square, K(1.0) / K(12.0));
  const F two_pi = K(0x1.921fb54442d18p+2);
  F above = FN(exp)(-fma(n * w, w * FN(log1p_rest)(w), series * r)), below = FN(sqrt)(two_pi * n);
  for (int step = 1; step <= 8; ++step) {
    above *= count + (F)step;
    below *= mean;
  }
  return above / below;
}

// For a mean of at least 10, by Hormann's transformed rejection (PTRS). It gives the count less `whole`, the whole
// number nearest to the mean, since a count beyond 2^53 would lose its last bits.
FUNCTION F FN(poisson_by_rejection)(F mean, F whole, UL state) {
  const F b = K(0.931) + K(2.53) * FN(sqrt)(mean), a = K(0.02483) * b - K(0.059);
  // The paper's hat is up to 0.6% too low, at a mean of 14 and a count of 21.
  const F hat = K(1.01) * (K(1.1239) + K(1.1328) / (b - K(3.4))), fraction = mean - whole;
  F offset = K(0.0);
  I is_pending = mean >= K(10.0);
  // About 1 in 4 fail at worst, so the chance of reaching the bound is below 1e-36.
  for (int attempt = 0; attempt < 64 && ANY(is_pending); ++attempt) {
    F tail, height;
    FN(next_tail)(&state, &tail);
    FN(next_tail)(&state, &height);
    const F inverse = K(1.0) / fabs(tail), centred = copysign(K(0.5) - fabs(tail), tail);
    // The paper adds 0.43 and rounds down.
    const F candidate = FN(nearest_whole)(fma(fma(K(2.0) * a, inverse, b), centred, fraction - K(0.07)));
    const F probability = FN(poisson_probability)(mean, whole + candidate, candidate - fraction);
    const F limit = probability * fma(a * inverse, inverse, b);
    const I passes = is_pending && candidate >= -whole && K(2.0) * fabs(height) * hat <= limit;
    offset = passes ? candidate : offset;
    is_pending = is_pending && !passes;
  }
  return offset;
}

FUNCTION I FN(poisson_draw)(F mean, UL word) {
  const I is_valid = mean >= K(0.0) && mean <= K(9.2e18), is_large = is_valid && mean >= K(10.0);
  const F whole = is_large ? FN(nearest_whole)(mean) : K(0.0);
  F offset = K(0.0);
  if (ANY(!is_large)) offset = FN(poisson_by_inversion)(is_valid && !is_large ? mean : K(0.0), word);
  if (ANY(is_large)) offset = is_large ? FN(poisson_by_rejection)(is_large ? mean : K(0.0), whole, word) : offset;
  return TO_I(whole) + TO_I(is_valid ? offset : K(-1.0));
}
