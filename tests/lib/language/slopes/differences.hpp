// Derivatives by central differences, in as many bits as they need.
#pragma once

#include <mpfr.h>

#include <functional>
#include <span>
#include <vector>

namespace steep::test {

/// Sets its first argument to a function of the others, in that argument's precision.
using Precise = std::function<void(mpfr_ptr, std::span<const mpfr_srcptr>)>;

/// By each operand that `by` lists: none, one or two. It has 60 correct bits, or an error below 2^least_exponent.
long double difference(const Precise&, std::span<const double> at, const std::vector<std::size_t>& by,
                       int least_exponent);

}  // namespace steep::test
