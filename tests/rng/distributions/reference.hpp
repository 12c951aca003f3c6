// The gamma and Poisson distributions, from Boost.Math in long double, and from Cornish and Fisher's expansion where
// a parameter is too large for it.
#pragma once

namespace steep::test {

long double gamma_cdf(long double k, long double x);
long double gamma_quantile(long double k, long double probability);
/// -(dF/dk) / density, at x.
long double gamma_slope(long double k, long double x);
/// The second or third derivative by k of the quantile that is x, to about nine digits.
long double gamma_higher_slope(long double k, long double x, int order);

/// The probability of `count` or less.
long double poisson_cdf(long double mean, long double count);

}  // namespace steep::test
