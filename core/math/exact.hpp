// The host's build of the functions that give the same bits on every engine: exp, log, erf, erfc, normal_cdf and
// normal_icdf, each overloaded for float and double and within 4 ULP. The scrambling of Sobol points is here too.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace steep::detail::exact {

#define BITS 32
#include "dialect_begin.inc"

#include "log.cl"
#include "reciprocal_estimate.cl"
#include "scaled_gaussian.cl"

#include "erf.cl"
#include "erfc.cl"
#include "exp.cl"
#include "normal_cdf.cl"
#include "normal_icdf.cl"
#include "scramble.cl"

#include "dialect_end.inc"

#define BITS 64
#include "dialect_begin.inc"

#include "log.cl"
#include "reciprocal_estimate.cl"
#include "scaled_gaussian.cl"

#include "erf.cl"
#include "erfc.cl"
#include "exp.cl"
#include "normal_cdf.cl"
#include "normal_icdf.cl"

#include "dialect_end.inc"

}  // namespace steep::detail::exact
